"""What users stored with a release must open in every later one. The fixtures must never be rewritten."""

import json
import shutil
import zlib
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
import transformers

import gift
from gift.integrity import find_faults
from gift.model import checkpoint
from gift.model.features import Features
from gift.model.questions import record_example
from gift.model.settings import PRESETS, TRAINING_STAGES
from gift.model.trained import load_vegas
from gift.review.ledger import Ledger
from gift.review.standing import Standing
from gift.runtime.pretrained import load_config, load_preprocessor
from gift.schemas.arrow import arrow_schema
from tests.making import gift_json

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


def test_a_format_1_dataset_and_its_reviews_open():
    dataset = gift.Dataset(FORMAT_1)
    assert not list(find_faults(dataset)) and dataset.count("clips") == len(list(dataset.clips())) == 3
    verdicts = {
        record.id: record.review.verdict for record in (*dataset.records(), *dataset.rejected()) if record.review
    }
    assert verdicts == {name: decision.verdict for name, decision in Ledger(FORMAT_1).decisions.items()}
    assert sorted(verdicts.values()) == ["accepted", "edited", "rejected"]


def test_migrating_invents_nothing():
    dataset = gift.Dataset(FORMAT_1)
    stored = [row for shard in dataset.shards("clips") for row in pq.read_table(FORMAT_1 / shard.path).to_pylist()]
    for old, clip in zip(stored, dataset.clips(), strict=True):
        assert (clip.people, clip.turns, clip.shots) == (None, None, None) and clip == dataset.clip(clip.clip_id)
        assert [item.person for item in clip.evidence] == [item["person"] for item in old["evidence"]]
        assert {item.toward for item in clip.evidence} == {word.person for word in clip.words} == {None}
    assert {record.steps for record in dataset.records()} == {None} and dataset.manifest.engine is None
    assert not Standing(dataset).pending and not Standing(dataset).unplaced


def test_a_format_1_dataset_is_exported_and_changed_whole(tmp_path):
    out = shutil.copytree(FORMAT_1, tmp_path / "dataset")
    before = gift.Dataset(FORMAT_1)
    assert gift.export(out, "jsonl", tmp_path / "export") == before.count()
    gone, *others = before.clips()
    gift.forget(out, gone.source_id)
    after = gift.Dataset(out)
    assert after.manifest.format_version == 2 and not list(find_faults(after))
    assert sorted(after.clips(), key=repr) == sorted(others, key=repr)
    assert all(pq.read_schema(out / shard.path) == arrow_schema(shard.table) for shard in after.manifest.files)


@pytest.fixture
def work_folder(tmp_path):
    folder = shutil.copytree(FORMAT_1.with_name("format-1-work"), tmp_path / "data")
    plan = folder / "out/work/plan.json"
    plan.write_text(plan.read_text().replace('"/data', f'"{folder}'))
    return folder


def assert_reviewed(out, rejected_question):
    dataset = gift.Dataset(out)
    kept = {record.instruction: record for record in dataset.records()}
    assert [record.instruction for record in dataset.rejected() if record.reason == "review"] == [rejected_question]
    assert kept["What is on the screen?"].review.verdict == "accepted"
    assert kept["Why are they cross?"].response == "Nobody had told them."
    assert not list(find_faults(dataset))


@pytest.mark.models
def test_a_format_1_work_folder_goes_on_and_its_decisions_follow_a_mended_question(work_folder):
    questions, log = work_folder / "questions.csv", work_folder / "out/reviews.jsonl"
    questions.write_text(questions.read_text().replace("When do they leave?", "When do they all leave?"))
    logged = log.read_bytes()
    decisions = gift_json("shard", "--out", work_folder / "out")["decisions"]
    assert (decisions["applied"], decisions["unplaced"]) == (3, 0) and log.read_bytes() == logged
    assert_reviewed(work_folder / "out", "When do they all leave?")


@pytest.mark.models
def test_format_1_decisions_follow_their_records_into_clips_that_are_cut_elsewhere(tmp_path):
    folder = shutil.copytree(FORMAT_1.with_name("format-1-long"), tmp_path / "data")
    out, old = folder / "out", gift.Dataset(folder / "out")

    def about(dataset):
        """By id: the task, and the line that it asks about."""
        quotes = {item.id: item.quote for clip in dataset.clips() for item in clip.evidence}
        return {r.id: (r.task, quotes[r.evidence_ids[0]]) for r in (*dataset.records(), *dataset.rejected())}

    decided = {about(old)[name]: decision.verdict for name, decision in Ledger(out).decisions.items()}
    old_clips = {clip.clip_id for clip in old.clips()}
    (config := folder / "settings.yaml").write_text(json.dumps(old.manifest.settings))
    summary = gift.build(folder / "videos", out, config=config, progress=False)
    new = gift.Dataset(out)
    assert new.count("clips") == 2 and not old_clips & {clip.clip_id for clip in new.clips()}
    assert {about(new)[r.id]: r.review.verdict for r in (*new.records(), *new.rejected()) if r.review} == decided
    assert "They apologise, and call it sad." in {record.response for record in new.records()}
    assert summary.decisions == {"applied": 4, "followed": 4, "unplaced": 0}


def test_format_1_decisions_are_applied_without_the_videos(work_folder):
    shutil.rmtree(work_folder / "videos")
    assert gift_json("shard", "--out", work_folder / "out")["decisions"]["applied"] == 3
    assert_reviewed(work_folder / "out", "When do they leave?")
    assert "<td>transcribe" in (work_folder / "out/report/index.html").read_text()


def miniature_backbone(folder):
    """What the fixture's run was trained on: SmolVLM at width 16, each weight drawn from its own name."""
    name = PRESETS["tiny"].model.backbone
    config = load_config(name)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config.vision_config.update(sizes)
    config.text_config.update(sizes | {"num_key_value_heads": 2, "head_dim": 8})
    model = transformers.AutoModelForImageTextToText.from_config(config, dtype=torch.float32)
    for key, weight in model.state_dict().items():
        weight.copy_(torch.from_numpy(np.random.RandomState(zlib.crc32(key.encode())).normal(0, 0.3, weight.shape)))
    model.save_pretrained(folder)
    load_preprocessor("AutoTokenizer", name).save_pretrained(folder)


@torch.no_grad()
def behaviour(run, data):
    """The loss and the sampler's logits on one record."""
    model, dataset = load_vegas(run).float().place(torch.device("cpu")), gift.Dataset(data)
    features = Features(run / "cache", model.sizes, model.backbone, torch.device("cpu"))
    features.take_clips(dataset, "train")
    record = next(r for r in dataset.records("joint", "train") if {"video", "audio"} <= set(r.modalities))
    example = record_example(features, record, record.modalities)._replace(response=record.response)
    return [model([example])[0].item(), *model.select(example).logits.tolist()]


def assert_answers_as_it_did_and_resumes(data):
    miniature_backbone("backbone")
    run = shutil.copytree(data.with_name(f"{data.name}-run"), Path("run").absolute())
    assert behaviour(run, data) == pytest.approx(json.loads((run / "behaviour.json").read_text()), abs=0.01)
    state, before = checkpoint.read_state(run), checkpoint.read_section(run, "losses")["joint"].tolist()
    assert state.step == len(before) and checkpoint.read_section(run, "optimizer")
    losses = gift.train(data, run, settings=json.loads((run / "settings.json").read_text()))["joint"]
    assert losses[: state.step] == before and len(losses) > state.step
    assert checkpoint.read_state(run).finished == list(TRAINING_STAGES)


@pytest.mark.models
def test_a_format_1_checkpoint_answers_as_it_did_and_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_answers_as_it_did_and_resumes(FORMAT_1)


def test_no_public_name_has_gone():
    released = "build audit export forget show train evaluate ask Dataset Evidence GiftError Perceiver"
    assert all(callable(getattr(gift, name)) and name in gift.__all__ for name in released.split())
