"""Trains the tiny preset on composed clips, and measures each stage on held-out people and sources."""

import shutil
import time

import torch
from msgspec.structs import replace

from benchmarks.learning_data import EMOTIONS, compose_dataset
from benchmarks.shared import print_table, scratch
from gift import Dataset
from gift.model.decoding import choose_option
from gift.model.evaluation import evaluate
from gift.model.features import Features
from gift.model.questions import record_example
from gift.model.settings import PRESETS
from gift.model.trained import load_vegas
from gift.model.training import train
from gift.model.vegas import FrameChoice
from gift.runtime.statistics import mean_of, proportion
from gift.settings import resolve

SETTINGS = {"model.timestamps": False, "batch_size": 4, "accumulation": 1, "checkpoint_steps": 50}
SETTINGS |= {
    "sampler.learning_rate": 5e-4,
    "traits.learning_rate": 3e-4,
    "traits.epochs": 1.5,
    "joint.learning_rate": 2e-4,
}


def opened(run, dataset):
    model = load_vegas(run)
    features = Features(run / "cache", model.sizes, model.backbone, torch.device("cpu"))
    features.take_clips(dataset, "test")
    return model, features


@torch.no_grad()
def frames_in_span(model, features, dataset, choice=FrameChoice.LEARNED):
    """With the question alone as the hint. Records of one source are drawn together for the interval."""
    records, model.frame_choice = list(dataset.records("sampler", "test")), choice
    chosen = [model.prompt(record_example(features, record, is_training=False)).frames for record in records]
    shares = [len(set(frames) & set(record.target_frames)) / 8 for frames, record in zip(chosen, records, strict=True)]
    return mean_of(shares, [record.instruction for record in records])


def emotions_named(model, features, dataset):
    right = {"face": [], "voice": []}
    for record in dataset.records("traits", "test"):
        right[record.task].append(
            EMOTIONS[choose_option(model, record_example(features, record, is_training=False), EMOTIONS)]
            == record.label
        )
    return {
        task: proportion(sum(own), len(own)) for task, own in (right | {"both": right["face"] + right["voice"]}).items()
    }


def main():
    began, folder, rows = time.monotonic(), scratch("learning"), []
    if not (folder / "dataset/manifest.json").exists():
        compose_dataset(str(folder / "dataset"))
    dataset, settings, run = Dataset(folder / "dataset"), resolve(PRESETS["tiny"], None, SETTINGS), folder / "run"

    def note(measure, value):
        rows.append({"measure": measure, "value (95% interval)": str(value)})
        print(f"{time.monotonic() - began:.0f} s: {measure}: {value}", flush=True)

    for stale in (run, folder / "answer-only"):
        shutil.rmtree(stale, ignore_errors=True)
        stale.mkdir()
        (stale / "cache").symlink_to(scratch("learning/features"))
    train(dataset, run, settings, until="sampler")
    model, features = opened(run, dataset)
    note("frames in the span, uniform", frames_in_span(model, features, dataset, FrameChoice.UNIFORM))
    note("frames in the span, learned", frames_in_span(model, features, dataset))
    for task, estimate in emotions_named(model, features, dataset).items():
        note(f"emotion named before the traits stage, {task}", estimate)
    train(dataset, run, settings, until="traits")
    for task, estimate in emotions_named(*opened(run, dataset), dataset).items():
        note(f"emotion named after it, {task}", estimate)
    train(dataset, run, settings)
    result = evaluate(*opened(run, dataset), list(dataset.records("joint", "test")), {})
    for condition, estimate in result.scores["multiple choice"].items():
        note(f"joint accuracy, {condition}", estimate)
    for condition in ("question alone", "all, video swapped"):
        note(f"`all` ahead of {condition}", result.gains["multiple choice"][condition])
    train(dataset, folder / "answer-only", replace(settings, target_weight=0.0), until="sampler")
    note(
        "frames in the span, by the answer's loss alone",
        frames_in_span(*opened(folder / "answer-only", dataset), dataset),
    )
    note("minutes", round((time.monotonic() - began) / 60))
    print_table(rows)


if __name__ == "__main__":
    main()
