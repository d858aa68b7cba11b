"""Who is in view when, and who speaks over whom."""

import itertools
from collections.abc import Sequence

from gift.schemas.cues import Cue
from gift.schemas.types import Evidence, Modality, Span, Timed
from gift.transforms.elements import Perceived

_SHARE_SPOKEN_OVER = 0.25  # A "mm-hm" under a long line stays below it.
_EDGE_SECONDS = 0.15  # Stretches on either side of a cut may overlap by a frame.


class Staging:
    def __init__(self, clip: Timed, perceived: Perceived, cuts: Sequence[float]) -> None:
        def of(modality: Modality, cue: Cue) -> list[Evidence]:
            return [item for item in perceived.evidence if (item.modality, item.cue) == (modality, cue)]

        self._start, self._cuts = clip.start, cuts
        self.crowds = of("scene", Cue.CROWD)
        self.presences: dict[str | None, list[Evidence]] = {}
        for item in of("face", Cue.PRESENCE):
            self.presences.setdefault(item.person, []).append(item)
        # The dialogue also has the voices whose words were not made out.
        accounts = (of("voice", Cue.TURN), of("words", Cue.LINE), perceived.turns)
        self._crosstalk = [_shared_spans(speech) for speech in accounts]

    def in_view(self, span: Timed) -> list[str | None]:
        return [person for person, own in self.presences.items() if _seconds_within(own, span) > _EDGE_SECONDS]

    def share_in_view(self, person: str | None, span: Timed) -> float:
        return _seconds_within(self.presences.get(person, []), span) / max(span.seconds, _EDGE_SECONDS)

    def is_cut_between(self, start: float, end: float) -> bool:
        return any(start - _EDGE_SECONDS <= cut <= end + _EDGE_SECONDS for cut in self._cuts)

    def seen_since(self, face: Evidence) -> float:
        """The last entrance or cut before this evidence begins: nothing earlier was watched leading up to it."""
        entrances = [presence.start for presence in self.presences.get(face.person, [])]
        earlier = [time for time in (*entrances, *self._cuts) if time <= face.start + _EDGE_SECONDS]
        return max(earlier, default=self._start)

    def is_spoken_over(self, line: Timed) -> bool:
        return any(_seconds_within(spans, line) > _SHARE_SPOKEN_OVER * line.seconds for spans in self._crosstalk)


def _seconds_within(spans: Sequence[Timed], whole: Timed) -> float:
    return sum(max(0.0, span.overlap(whole)) for span in spans)


def _shared_spans(spans: Sequence[Timed]) -> list[Span]:
    pairs = [(one, other) for one, other in itertools.combinations(spans, 2) if one.overlap(other) > 0]
    return [Span(max(one.start, other.start), min(one.end, other.end)) for one, other in pairs]
