"""What a new run fits to its train split before the first step: the projector's scales, and the trait readers."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable

import torch
from torch import Tensor
from tqdm import tqdm

from gift.model.features import Features
from gift.model.questions import record_example
from gift.model.vegas import Vegas
from gift.runtime.hashing import digest, fraction
from gift.schemas.tasks import Task
from gift.schemas.types import Record

_CLIPS_FOR_STATISTICS = 200


def standardise(model: Vegas, features: Features, clip_ids: Collection[str]) -> None:
    frames, sounds = [], []
    for name in sorted(clip_ids, key=digest)[:_CLIPS_FOR_STATISTICS]:
        # As much of a video as of a photo, lest photos count for nothing; and a second, as a sound token holds.
        if pictures := features.pictures(name):
            frames.append(pictures.embeddings[len(pictures.embeddings) // 2])
        if sound := features.sound(name):
            sounds.append(sound.middle_second().states.mean(0))
    for branch, samples in ((model.projector.audio, sounds), (model.projector.frames, frames)):
        if len(samples) > 1:
            branch.standardise(torch.stack(samples))


@torch.no_grad()
def fit_reader(model: Vegas, features: Features, records: Iterable[Record], task: Task, most: int) -> Counter[str]:
    """On the task's open records, which its multiple-choice ones repeat. Gives the labels that were learned."""

    def word_of(label: str) -> Tensor:
        return model.backbone.embed(model.backbone.text_tokens(f" {label}")).float().mean(0)

    labelled = (record for record in records if record.task == task and not record.options)
    chosen = heapq.nsmallest(most, labelled, key=lambda record: fraction(record.id))
    samples = []
    for record in tqdm(chosen, f"{task} reader", leave=False, disable=None):
        example = record_example(features, record, record.modalities)
        feature = example.face if task == Task.FACE else example.voice
        if feature is not None and record.label:
            samples.append((feature, record.label))
    return (model.readers.face if task == Task.FACE else model.readers.voice).fit(samples, word_of)
