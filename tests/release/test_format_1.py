"""What users stored with a release must open in every later one. The fixtures must never be rewritten."""

import json
import shutil
import zlib
from pathlib import Path

import numpy as np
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
from gift.runtime.pretrained import load_config, load_preprocessor

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


def test_a_format_1_dataset_and_its_reviews_open():
    dataset = gift.Dataset(FORMAT_1)
    assert not list(find_faults(dataset)) and dataset.count("clips") == len(list(dataset.clips())) == 3
    verdicts = {
        record.id: record.review.verdict for record in (*dataset.records(), *dataset.rejected()) if record.review
    }
    assert verdicts == {name: decision.verdict for name, decision in Ledger(FORMAT_1).decisions.items()}
    assert sorted(verdicts.values()) == ["accepted", "edited", "rejected"]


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
def behaviour(run):
    """The loss and the sampler's logits on one record."""
    model, dataset = load_vegas(run).float().place(torch.device("cpu")), gift.Dataset(FORMAT_1)
    features = Features(run / "cache", model.sizes, model.backbone, torch.device("cpu"))
    features.take_clips(dataset, "train")
    record = next(r for r in dataset.records("joint", "train") if {"video", "audio"} <= set(r.modalities))
    example = record_example(features, record, is_training=False)
    return [model([example])[0].item(), *model.prompt(example).logits.tolist()]


@pytest.mark.models
def test_a_format_1_checkpoint_answers_as_it_did_and_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    miniature_backbone("backbone")
    run = shutil.copytree(FORMAT_1.with_name("format-1-run"), tmp_path / "run")
    assert behaviour(run) == pytest.approx(json.loads((run / "behaviour.json").read_text()), abs=0.01)
    state, before = checkpoint.read_state(run), checkpoint.read_section(run, "losses")["joint"].tolist()
    assert state.step == len(before) and checkpoint.read_section(run, "optimizer")
    losses = gift.train(FORMAT_1, run, settings=json.loads((run / "settings.json").read_text()))["joint"]
    assert losses[: state.step] == before and len(losses) > state.step
    assert checkpoint.read_state(run).finished == list(TRAINING_STAGES)


def test_no_public_name_has_gone():
    released = "build audit export forget show train evaluate ask Dataset Evidence GiftError Perceiver"
    assert all(callable(getattr(gift, name)) and name in gift.__all__ for name in released.split())
