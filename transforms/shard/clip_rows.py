"""A clip's row in the dataset."""

import itertools

from gift.schemas.types import Clip, Span
from gift.transforms.clip import ClipView
from gift.transforms.elements import ClipRef
from gift.transforms.engine.store import Store

CLIP_PARTS = ("timeline", "frames", "audio", "preview", "people", "embed", "perceive")


def clip_row(ref: ClipRef, store: Store) -> Clip:
    clip = ClipView(ref, store, CLIP_PARTS)
    return Clip(
        ref.start,
        ref.end,
        clip_id=ref.clip_id,
        source_id=ref.source_id,
        source_uri=ref.uri,
        media=ref.media,
        split=ref.split,
        frame_times=clip.timeline.frame_times,
        frames=clip.frames,
        embeddings=clip.embeddings.tolist(),
        audio=clip.audio,
        preview=clip.preview,
        language=clip.scene.transcript.language,
        words=clip.scene.transcript.words,
        evidence=clip.perceived.evidence,
        tracks=clip.perceived.tracks,
        people=clip.scene.people,
        turns=clip.scene.turns,
        shots=_shots(ref, clip.timeline.shots),
        is_cut=ref.is_cut,
    )


def _shots(ref: ClipRef, cuts: list[float]) -> list[Span]:
    if ref.media != "video":
        return []
    edges = [ref.start, *(time for time in cuts if ref.start < time < ref.end), ref.end]
    return [Span(start, end) for start, end in itertools.pairwise(edges)]
