"""A clip's scene as corrections see it, whether it comes from the work folder or from the shards."""

from collections.abc import Sequence

from msgspec import Struct

from gift.schemas.types import PREVIEW_RATE, AppliedCorrection, Evidence, Person, Span, Track, Turn, Word
from gift.transforms.elements import Perceived


class ClipScene(Struct, frozen=True, kw_only=True):
    span: Span
    frame_times: list[float]
    shot_count: int
    people: list[Person]
    tracks: list[Track]
    turns: list[Turn]
    words: list[Word]
    evidence: list[Evidence]
    corrections: list[AppliedCorrection] = []

    def perceived(self) -> Perceived:
        return Perceived(
            self.evidence,
            self.tracks,
            self.people,
            self.turns,
            corrected_words=self.words,
            corrections=self.corrections,
        )


def track_span(track: Track) -> Span:
    return Span(track.times[0], track.times[-1] + 1 / PREVIEW_RATE)


def next_name(kind: str, taken: Sequence[str | None]) -> str:
    """Such as `person 4`."""
    numbers = [int(number) for name in taken if (number := (name or "").removeprefix(f"{kind} ")).isdigit()]
    return f"{kind} {max(numbers, default=0) + 1}"


def new_person(clips: Sequence[ClipScene]) -> str:
    return next_name("person", [person.id for clip in clips for person in clip.people])
