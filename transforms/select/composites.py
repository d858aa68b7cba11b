"""Composites: a described clip's frames, hidden among those of two clips from other sources, set elsewhere."""

import itertools
from collections.abc import Iterable, Sequence

from gift.runtime.hashing import seeded
from gift.schemas.reasons import Reason
from gift.schemas.types import FrameRef
from gift.transforms.select.choosing import Candidate, Choice, Chosen, shuffled
from gift.transforms.wording.terms import stems

_PARTS = 3


def compose(candidates: Sequence[Candidate]) -> Chosen:
    ring = shuffled(candidates)
    for at, own in enumerate(ring):
        parts = _with_partners(own, itertools.chain(ring[at + 1 :], ring[:at]))
        if len(parts) < _PARTS:
            detail = "its split has no two unrelated clips to hide it among"
            yield own.clip_id, Choice(own.record_id, Reason.NO_PARTNERS, detail)
        else:
            seeded(own.record_id).shuffle(parts)
            yield own.clip_id, Choice(own.record_id, composite=_frames(parts, own.frames))


def _with_partners(own: Candidate, others: Iterable[Candidate]) -> list[Candidate]:
    parts, setting = [own], stems(own.label or "")
    for other in others:
        is_elsewhere = setting.isdisjoint(stems(other.label or ""))
        if is_elsewhere and all(other.source_id != part.source_id for part in parts):
            parts.append(other)
        if len(parts) == _PARTS:
            break
    return parts


def _frames(parts: Sequence[Candidate], total: int) -> list[FrameRef]:
    """An equal share of the total from each part, evenly spaced."""
    frames = []
    for place, part in enumerate(parts):
        share = max(1, (total + place) // _PARTS)
        count = min(part.frames, share)
        frames += [FrameRef(part.clip_id, int((step + 0.5) * part.frames / count)) for step in range(count)]
    return frames
