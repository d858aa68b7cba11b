"""The links and the attributions that gift is least sure of, which are the first to check."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gift.schemas.dataset import Dataset
from gift.schemas.types import Track, Turn
from gift.transforms.corrections.anchors import track_mark

_WORTH_CHECKING = 0.95


class Doubt(NamedTuple):
    """`turn` is a turn's id; without one, it is about the face of `person`."""

    confidence: float
    time: float
    person: str | None
    turn: str | None


def doubts_in(tracks: Sequence[Track], turns: Sequence[Turn]) -> list[Doubt]:
    """The least sure first. A turn without words gives few records, and is left out."""
    return sorted(_doubts(tracks, turns), key=lambda doubt: doubt[:2])


def least_confidences(dataset: Dataset) -> dict[str, float]:
    """By clip id, the least sure first. It goes by columns, since tracks are too large to convert."""
    least = {}
    for group in dataset.row_groups(dataset.shards("clips"), ["clip_id", "tracks", "turns"]):
        for clip_id, tracks, turns in zip(*group.columns, strict=True):
            confidences = tracks.values.field("link_confidence").to_pylist()
            confidences += [turn["confidence"] for turn in turns.as_py() or () if turn["text"]]
            least[clip_id.as_py()] = min((own for own in confidences if own is not None), default=1.0)
    return dict(sorted(least.items(), key=lambda pair: pair[::-1]))


def _doubts(tracks: Sequence[Track], turns: Sequence[Turn]) -> Iterator[Doubt]:
    for track in tracks:
        if track.link_confidence is not None and track.link_confidence < _WORTH_CHECKING:
            yield Doubt(track.link_confidence, track_mark(track).time, track.person, None)
    for turn in turns:
        if turn.text and turn.confidence is not None and (turn.confidence < _WORTH_CHECKING or not turn.person):
            yield Doubt(turn.confidence, turn.start, turn.person, turn.id)
