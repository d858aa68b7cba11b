"""Makes examples: a record's or a user's question, with the features of the modalities that it may use."""

from collections.abc import Collection, Sequence

from gift.model.example import Example
from gift.model.features import Features
from gift.schemas.types import FrameRef, Record


def record_example(features: Features, record: Record, *, is_training: bool) -> Example:
    """The sampler's hint holds the answer only in training."""
    hint = f"{record.instruction} {record.answer or record.response}" if is_training else record.instruction
    question = record.instruction
    if record.options:
        question += f"\nOptions: {' | '.join(record.options)}"
    example = question_example(features, record.clip_id, question, hint, record.modalities, record.composite)
    return example._replace(response=record.response, target_frames=record.target_frames or ())


def question_example(
    features: Features,
    clip_id: str,
    question: str,
    hint: str,
    modalities: Collection[str],
    composite: Sequence[FrameRef] | None = None,
) -> Example:
    has_pictures = "video" in modalities or "image" in modalities
    pictures = features.pictures(clip_id, composite) if has_pictures else None
    return Example(
        question,
        pictures=pictures,
        hint=features.hint(hint) if pictures and pictures.is_video else None,
        audio=features.audio(clip_id) if "audio" in modalities else None,
        words=features.words(clip_id) if "text" in modalities else (),
    )
