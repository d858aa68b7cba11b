"""Whole runs: limits, validation, resuming, and what is left out."""

import shutil
import subprocess
import sys

import pytest
import torch
from msgspec.structs import replace

from gift import Dataset, GiftError, train
from gift.model import budget, checkpoint, training
from gift.model.curriculum import RecordList, by_stage, teachable
from gift.model.features import Features
from gift.model.loading import StageExamples
from gift.model.settings import PRESETS, TRAINING_STAGES
from gift.model.trained import load_vegas
from gift.model.training_stage import StageTrainer
from gift.model.vegas import Vegas
from gift.pipelines.settings import Settings
from gift.runtime import hub, pretrained
from gift.settings import resolve
from tests.making import GIFT
from tests.model.conftest import USERS_FILES
from tests.servers import free_ports, wait_until
from tests.synthetic.datasets import synthetic_dataset

models = pytest.mark.models
FULL = {"sampler": 100, "traits": 300, "joint": 600}


def flags(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def opened(run, data, **sizes):
    model = Vegas(replace(checkpoint.read_state(run).settings.model, **sizes))
    features = Features(run / "cache", model.sizes, model.backbone, model.device)
    features.take_clips(Dataset(data), "train")
    return model, features, by_stage(Dataset(data).records(split="train"))


def test_a_limit_shortens_every_stage_alike():
    paces = dict.fromkeys(FULL, budget.Pace(passes=2.0, features=0.0, steps_an_epoch=100))
    assert budget.fitted(FULL, paces, 50, float("inf")) == {"sampler": 5, "traits": 15, "joint": 30}
    assert budget.fitted(FULL, paces, 5000, 1e9) == FULL
    assert 480 < budget.seconds_for(budget.fitted(FULL, paces, None, 600), paces) <= 510
    assert budget.fitted(FULL, paces, None, -1) == {"sampler": 0, "traits": 0, "joint": 1}


@pytest.mark.parametrize(
    ("has_bfloat16", "trained_in", "mixed", "loaded"),
    [
        (True, torch.float32, "bf16", torch.float16),
        (True, torch.bfloat16, "bf16", torch.bfloat16),
        (False, torch.float32, "fp16", torch.float16),
        (False, torch.bfloat16, "fp16", torch.float32),
    ],
)
def test_precision_follows_the_gpu_and_the_model(monkeypatch, has_bfloat16, trained_in, mixed, loaded):
    monkeypatch.setattr(training, "device", lambda: "cuda")
    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation or has_bfloat16
    )
    monkeypatch.setattr(pretrained, "device", lambda: "cuda")
    monkeypatch.setattr(pretrained, "load_config", lambda name: type("Config", (), {"dtype": trained_in}))
    assert (training.mixed_precision(PRESETS["base"]), pretrained.inference_dtype("a/model")) == (mixed, loaded)


@models
def test_a_run_keeps_to_its_steps_and_leaves_a_users_files_alone(run, data, shallow):
    state = checkpoint.read_state(run)
    assert sum(map(len, checkpoint.read_section(run, "losses").values())) == shallow["max_steps"]
    assert state.finished == list(TRAINING_STAGES) and state.unfinished_notice(run) is None
    assert state.dataset_checksum == Dataset(data).manifest.checksum
    assert state.backbone_revision == hub.revision(shallow["model.backbone"])
    assert state.validations["joint"][-1].step == state.step_limits["joint"]
    assert [(run / name).read_text() for name in USERS_FILES] == ["mine"] * len(USERS_FILES)
    assert (run / "losses.png").exists() and len(list(run.glob("tensorboard/*/events*"))) == 3


@models
def test_a_killed_run_resumes_to_the_same_weights(shallow, data, run, tmp_path, capsys):
    shutil.copytree(run / "cache", tmp_path / "cache")
    command = [*GIFT, "train", data, "--to", tmp_path, *flags(shallow)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: (tmp_path / checkpoint.FILE).exists() and checkpoint.read_state(tmp_path).step)
        process.kill()
    assert "is unfinished" in checkpoint.read_state(tmp_path).unfinished_notice(tmp_path)
    train(data, tmp_path, settings=shallow)
    assert "That will take about" in capsys.readouterr().err
    resumed, whole = (checkpoint.read_section(folder, "model") for folder in (tmp_path, run))
    assert all(torch.equal(resumed[name], whole[name]) for name in whole)


@models
def test_a_stage_ends_on_its_best_weights_even_across_a_spent_budget(shallow, data, run, tmp_path, monkeypatch):
    shutil.copytree(run / "cache", tmp_path / "cache")
    settings = shallow | {"sampler.epochs": 0, "traits.epochs": 0, "max_steps": 2, "validation_steps": 1}
    train_until, step = StageTrainer.train, StageTrainer._step
    with monkeypatch.context() as patch:
        patch.setattr(StageTrainer, "train", lambda self, deadline: train_until(self, 0))
        assert len(train(data, tmp_path, settings=settings)["joint"]) == 1
    first = checkpoint.read_section(tmp_path, "model")
    assert checkpoint.read_state(tmp_path).unfinished_notice(tmp_path)

    def ruinous_step(self, *arguments):
        loss = step(self, *arguments)
        for parameter in self._parameters:
            parameter.data += 0.5
        return loss

    monkeypatch.setattr(StageTrainer, "_step", ruinous_step)
    train(data, tmp_path, settings=settings)
    good, ruined = checkpoint.read_state(tmp_path).validations["joint"]
    last = checkpoint.read_section(tmp_path, "model")
    assert good.loss < ruined.loss and all(torch.equal(first[name], last[name]) for name in first)


@models
def test_two_processes_with_mixed_precision_and_checkpointing(shallow, data, run, tmp_path):
    shutil.copytree(run / "cache", tmp_path / "cache")
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    launch += [f"--master-port={free_ports(1)[0]}", "-m", "gift", "train", data, "--to", tmp_path, "--max-steps", "2"]
    settings = shallow | {"precision": "bf16", "gradient_checkpointing": True, "validation_records": 1}
    settings |= {"sampler.epochs": 0, "model.subtitle_tokens": 100, "model.sampler.keep": 2}
    done = subprocess.run([*launch, *flags(settings)], capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stderr[-3000:]
    state = checkpoint.read_state(tmp_path)
    assert (state.processes, state.finished, sum(state.step_limits.values())) == (2, list(TRAINING_STAGES), 2)
    assert any(tensor.any() for name, tensor in checkpoint.read_section(tmp_path, "model").items() if "lora_B" in name)


@models
def test_clear_errors_before_the_first_step(shallow, data, run, tmp_path):
    faults = {
        "embedded with": {"model.sampler.encoder": "openai/clip-vit-base-patch32"},
        "GB free": {"batch_size": 10**6},
        "Every record was left out": {"model.response_tokens": 1},
    }
    for message, settings in faults.items():
        with pytest.raises(GiftError, match=message):
            train(data, tmp_path / "run", settings=shallow | settings)
    with pytest.raises(GiftError, match="other settings"):
        train(data, run, settings=shallow | {"seed": 1})
    empty = synthetic_dataset(tmp_path / "empty", 1, resolve(Settings(), None, {"questions.made": False}))
    with pytest.raises(GiftError, match="no records to train on"):
        train(empty, tmp_path / "run", settings=shallow)


@models
def test_a_run_refuses_a_backbone_that_has_changed(run, tmp_path):
    checkpoint.save_checkpoint(tmp_path, replace(checkpoint.read_state(run), backbone_revision="backbone@0123"), {})
    with pytest.raises(GiftError, match="was trained on backbone@0123"):
        load_vegas(tmp_path)


@models
@pytest.mark.parametrize(
    ("sizes", "cause"),
    [
        ({"response_tokens": 40}, "response_tokens"),
        ({"subtitle_tokens": 1}, "subtitle"),
        ({"audio_tokens": 1}, "audio"),
    ],
)
def test_what_cannot_be_shown_or_said_is_left_out_and_counted(run, data, sizes, cause):
    model, features, stages = opened(run, data, **sizes)
    kept, causes = teachable(stages["joint"], model, features)
    counted = sum(count for text, count in causes.items() if cause in text)
    assert counted > 0 and len(kept) > 0 and len(kept) + causes.total() == len(stages["joint"])


@models
def test_a_face_between_the_stored_frames_is_left_out(run, data, monkeypatch):
    model, features, stages = opened(run, data)
    records, clip_of = RecordList(own for own in stages["traits"] if own.task == "face"), features.clip
    assert len(teachable(records, model, features)[0]) > 0
    monkeypatch.setattr(features, "clip", lambda name: replace(clip_of(name), times=[0.0]))
    assert teachable(records, model, features)[1] == {"no stored frame shows what it cites": len(records)}


@models
def test_training_gets_the_frames_that_use_gets_whatever_the_answer(run, data):
    _, features, stages = opened(run, data)
    model, record = load_vegas(run), stages["joint"][0]
    records = RecordList([record, replace(record, answer="A red kite.", response="A red kite flies by.")])
    ((one, other),) = StageExamples(model, features, records, "joint").batches([[0, 1]])
    assert one.frames == other.frames == model.select(one._replace(frames=None)).frames
    assert torch.equal(one.hint.pooled, features.hint(record.instruction).pooled)
