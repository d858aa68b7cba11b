"""What a source's clips say about its people, in one form for linked clips and for the release's."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from gift.schemas.types import Clip, Span, Track, Turn, Word


class Claims:
    def __init__(self, clips: Sequence[Clip]) -> None:
        self.presence: dict[str, list[Span]] = defaultdict(list)
        self.tracks: list[Track] = []
        self.words: list[Word] = []
        self.turns: list[Turn] = []
        for clip in map(with_source_wide_ids, clips):
            for item in clip.evidence:
                if item.cue == "presence" and item.person:
                    self.presence[item.person].append(Span(item.start, item.end))
            self.tracks += clip.tracks
            self.words += clip.words
            self.turns += clip.turns or []

    def with_faces(self) -> set[str]:
        return {*self.presence, *(track.person for track in self.tracks)}


def with_source_wide_ids(clip: Clip) -> Clip:
    """Where people were not linked, an id holds for one clip, and only `turn` evidence says who speaks."""
    if clip.people is not None:
        return clip

    def own(name: str | None) -> str | None:
        return name and f"{clip.clip_id}/{name}"

    turns = [
        Turn(item.start, item.end, id=item.id, person=own(item.person), speaker=own(item.speaker))
        for item in clip.evidence
        if item.cue == "turn"
    ]

    def sayer(word: Word) -> str | None:
        return next((turn.person for turn in turns if turn.holds((word.start + word.end) / 2)), None)

    return replace(
        clip,
        evidence=[replace(item, person=own(item.person)) for item in clip.evidence],
        tracks=[replace(track, person=own(track.person)) for track in clip.tracks],
        words=[replace(word, person=sayer(word)) for word in clip.words],
        turns=turns,
    )
