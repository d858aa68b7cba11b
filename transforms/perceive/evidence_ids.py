"""Gives evidence its id."""

from msgspec.structs import replace

from gift.runtime.errors import InputError
from gift.runtime.hashing import digest
from gift.schemas.types import Evidence, Timed


def with_id(item: Evidence, clip: Timed) -> Evidence:
    """The id covers the times, so they are first brought within the clip and rounded."""
    start, end = _within(item.start, clip), _within(item.end, clip)
    if end < start:
        raise InputError(f"{item.origin} gave evidence that ends before it starts")
    # Confidences are left out, so that an id outlives a change in the last decimal.
    name = digest(start, end, item.cue, item.label, item.person, item.speaker, item.quote, item.origin, length=8)
    return replace(item, id=f"{item.modality}-{name}", start=start, end=end)


def _within(time: float, clip: Timed) -> float:
    return round(min(max(time, clip.start), clip.end), 3)
