"""What users stored in format 2 must open in every later release. The fixtures must never be rewritten."""

import shutil
from pathlib import Path

import pytest

import gift
from gift.integrity import find_faults
from gift.review.corrected import CorrectedDataset
from gift.review.standing import Standing
from gift.runtime import hub
from tests.making import gift_json
from tests.release.test_format_1 import assert_answers_as_it_did_and_resumes, assert_reviewed
from tests.synthetic.datasets import synthetic_dataset

FORMAT_2 = Path(__file__).parents[1] / "fixtures" / "format-2"


def test_a_format_2_dataset_opens_with_its_scene_and_its_reviews():
    dataset = gift.Dataset(FORMAT_2)
    assert not list(find_faults(dataset)) and dataset.count("clips") == 3
    for clip in dataset.clips():
        people = {person.id for person in clip.people}
        assert len(clip.shots) == 3 and people and {turn.person for turn in clip.turns} <= people | {None}
    reviews = [record.review for record in (*dataset.records(), *dataset.rejected()) if record.review]
    assert {review.verdict for review in reviews} == {"accepted", "edited", "rejected"}
    assert not Standing(dataset).pending and not Standing(dataset).unplaced


def test_format_2_corrections_open_and_apply_again(tmp_path):
    stored = gift.Dataset(FORMAT_2.with_name("format-2-corrected"))
    assert not list(find_faults(stored)) and list(CorrectedDataset(stored).states().values()) == ["applied"] * 3
    assert {decision.by for decision in Standing(stored).decisions} == {"script 1", "script 2"}
    shutil.copy(Path(stored.location) / "corrections.jsonl", tmp_path)
    for dataset in (stored, gift.Dataset(synthetic_dataset(tmp_path, 1))):
        (clip,) = dataset.clips()
        assert [correction.action for correction in clip.corrections] == ["speaker", "reword", "relabel"]
        assert (clip.turns[1].person, clip.people[1].reference, len(clip.people)) == ("person 2", "the guest", 3)


def test_a_format_2_dataset_is_exported_and_changed_whole(tmp_path):
    out = shutil.copytree(FORMAT_2, tmp_path / "dataset")
    before = gift.Dataset(FORMAT_2)
    assert gift.export(out, "jsonl", tmp_path / "export") == before.count()
    gone, *others = before.clips()
    gift.forget(out, gone.source_id)
    assert sorted(gift.Dataset(out).clips(), key=repr) == sorted(others, key=repr)
    assert "drawn clips with made-up evidence" in (out / "README.md").read_text()


@pytest.mark.models
def test_a_format_2_work_folder_goes_on_and_its_decisions_follow_a_mended_question(tmp_path):
    folder = shutil.copytree(FORMAT_2.with_name("format-2-work"), tmp_path / "data")
    plan, questions = folder / "out/work/plan.json", folder / "questions.csv"
    plan.write_text(plan.read_text().replace('"/data', f'"{folder}'))
    questions.write_text(questions.read_text().replace("When do they leave?", "When do they all leave?"))
    decisions = gift_json("shard", "--out", folder / "out")["decisions"]
    assert (decisions["applied"], decisions["unplaced"]) == (3, 0)
    assert_reviewed(folder / "out", "When do they all leave?")


@pytest.mark.models
def test_a_format_2_checkpoint_answers_as_it_did_and_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The miniature is saved afresh, and its files name the version of transformers that saved them.
    revision = hub.revision
    monkeypatch.setattr(hub, "revision", lambda name: "backbone@dff3e8874285" if name == "backbone" else revision(name))
    assert_answers_as_it_did_and_resumes(FORMAT_2)
