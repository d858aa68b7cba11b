"""A clip's row in the dataset."""

from gift.schemas.types import Clip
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
        words=clip.perceived.words(clip.scene.transcript),
        evidence=clip.perceived.evidence,
        tracks=clip.perceived.tracks,
        people=clip.perceived.people,
        turns=clip.perceived.turns,
        shots=clip.timeline.shots_of(ref) if ref.media == "video" else [],
        is_cut=ref.is_cut,
        corrections=clip.perceived.corrections or None,
    )
