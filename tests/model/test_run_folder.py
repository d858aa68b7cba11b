import pytest
import torch
from safetensors.torch import save_file

from gift import GiftError, ask, train
from gift.model import checkpoint, run_folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "name",
    [
        "checkpoint.safetensors",
        "checkpoint.safetensors.partial",
        "losses.png",
        "evaluation.json",
        "evaluation.png",
        "answer.png",
        "cache",
        "tensorboard",
    ],
)
def test_a_users_file_under_a_runs_name_is_refused(name, synthetic, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(GiftError, match=name):
        train(synthetic, tmp_path)
    assert contents(tmp_path) == {tmp_path / name: b"mine"}


def test_another_programs_checkpoint_is_refused(synthetic, tmp_path):
    save_file({"weight": torch.ones(2)}, tmp_path / checkpoint.FILE)
    before = contents(tmp_path)
    with pytest.raises(GiftError, match="not a whole gift checkpoint"):
        train(synthetic, tmp_path)
    assert contents(tmp_path) == before


def test_a_run_killed_during_its_first_checkpoint_goes_on(tmp_path):
    (tmp_path / checkpoint.PARTIAL_FILE).write_text("half")
    with pytest.raises(GiftError, match="not a gift run"):
        run_folder.check_is_ours(tmp_path)
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/features-0123456789abcdef.sqlite").touch()
    run_folder.check_is_ours(tmp_path)


def test_one_process_trains_in_a_folder(tmp_path):
    with run_folder.locked(tmp_path), pytest.raises(GiftError, match="Another process"), run_folder.locked(tmp_path):
        pass


def test_the_picture_is_not_drawn_over_the_photo_asked_about(tmp_path):
    (photo := tmp_path / "answer.png").write_text("mine")
    with pytest.raises(GiftError, match="drawn over"):
        ask(tmp_path, photo, "Who smiles?", picture=photo)
