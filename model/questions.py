"""Makes examples: a record's or a user's question, with the features of the inputs that it is given."""

from collections.abc import Collection, Sequence
from typing import get_args

from gift.model.example import Example
from gift.model.features import Features
from gift.schemas.types import FrameRef, ModelInput, Record

EVERY_INPUT: tuple[ModelInput, ...] = get_args(ModelInput)


def record_example(features: Features, record: Record, inputs: Collection[ModelInput]) -> Example:
    """A sampler record gets no close-up, which would answer it whatever frames were chosen."""
    example = _whole_clip_example(features, record.clip_id, record.instruction, inputs, record.composite)
    example = example._replace(options=record.options or (), target_frames=record.target_frames or ())
    return example if record.kind == "sampler" else with_close_up(features, record.clip_id, example)


def question_example(features: Features, clip_id: str, question: str, inputs: Collection[ModelInput]) -> Example:
    return with_close_up(features, clip_id, _whole_clip_example(features, clip_id, question, inputs, None))


def with_close_up(features: Features, clip_id: str, example: Example) -> Example:
    if not example.pictures or example.pictures.is_composite:
        return example
    return example._replace(close_up=features.close_up(clip_id, example.instruction, example.words))


def frame_refs(record: Record, frames: Sequence[int]) -> list[FrameRef]:
    return [record.composite[at] if record.composite else FrameRef(record.clip_id, at) for at in frames]


def clips_of(record: Record) -> set[str]:
    return {record.clip_id, *(ref.clip_id for ref in record.composite or ())}


def _whole_clip_example(
    features: Features,
    clip_id: str,
    question: str,
    inputs: Collection[ModelInput],
    composite: Sequence[FrameRef] | None,
) -> Example:
    """The sampler's hint is the question alone, so training sees no better frames than use does."""
    pictures = features.pictures(clip_id, composite) if "video" in inputs or "image" in inputs else None
    return Example(
        question,
        pictures=pictures,
        hint=features.hint(question) if pictures and pictures.is_video else None,
        sound=features.sound(clip_id) if "audio" in inputs else None,
        words=features.clip(clip_id).words if "text" in inputs else (),
    )
