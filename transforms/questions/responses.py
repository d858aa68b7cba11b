"""What people do, and which remark they do it at."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gift.schemas.cues import Cue
from gift.schemas.types import Evidence, Span, Timed
from gift.transforms.questions.facts import Facts
from gift.transforms.wording.acts import ACTS, SMILES, is_question

# Seconds.
_QUICKEST_RESPONSE, _SLOWEST_RESPONSE = 0.4, 1.2
_UNDER_WAY = 0.4
_SPEAKER_SEEN_WITHIN = 3.0
_NEARBY = 1.0
_SHARE_OF_ACT_TALKING = 0.3
_MOST_ACTS_TOLD = 2


class Response(NamedTuple):
    """What someone other than its speaker does during a remark, or just after it."""

    remark: Evidence
    person: str
    acts: list[Evidence]

    @property
    def span(self) -> Span:
        return Span(self.acts[0].start, min(self.acts[-1].end, self.remark.end + _SLOWEST_RESPONSE + _UNDER_WAY))

    @property
    def is_during(self) -> bool:
        return self.acts[0].overlap(self.remark) >= min(_UNDER_WAY, self.acts[0].seconds)


def responses(facts: Facts) -> Iterator[Response]:
    """Each act belongs to the one remark that it begins at."""
    found: dict[tuple[int, str], list[Evidence]] = {}
    for act in facts.acts:
        remark = remark_at(facts, act)
        if remark and act.person and not _goes_on(facts, act) and is_listening(facts, act.person, remark, act):
            found.setdefault((facts.remarks.index(remark), act.person), []).append(act)
    for (at, person), acts in found.items():
        yield Response(facts.remarks[at], person, distinct(acts))


def remark_at(facts: Facts, act: Evidence) -> Evidence | None:
    """The latest remark that is under way, or just over, as the act begins. It takes a moment to respond to one."""
    begun = [remark for remark in facts.remarks if remark.start + _QUICKEST_RESPONSE <= act.start]
    latest = max(begun, key=lambda remark: remark.end, default=None)
    if latest and act.start <= latest.end + _SLOWEST_RESPONSE and not _has_moved_on(facts, latest, act):
        return latest
    # The act may have begun out of view, or under words that cannot be quoted.
    beside = [remark for remark in facts.remarks if remark.overlap(act) >= min(_NEARBY, act.seconds)]
    return beside[0] if beside else None


def is_listening(facts: Facts, person: str, remark: Evidence, span: Timed) -> bool:
    """A face under a voice may be elsewhere, as it is under a narrator's. So the speaker must be seen near the time."""
    around = Span(remark.start - _SPEAKER_SEEN_WITHIN, remark.end + _SPEAKER_SEEN_WITHIN)
    if remark.person in (None, person) or remark.person not in facts.staging.in_view(around):
        return False
    talking = sum(max(0.0, turn.overlap(span)) for turn in facts.turns if turn.person == person)
    return talking <= _SHARE_OF_ACT_TALKING * span.seconds


def distinct(acts: Sequence[Evidence]) -> list[Evidence]:
    """The first of each kind, and no more than an answer can hold."""
    first_by_label = {act.label: act for act in reversed(acts)}
    return sorted(first_by_label.values(), key=lambda act: act.start)[:_MOST_ACTS_TOLD]


def label_of(acts: Sequence[Evidence]) -> str:
    return " and ".join(sorted(act.label for act in acts))


def not_ruled_out(facts: Facts, person: str, span: Timed) -> set[str]:
    """The acts that could be true of this moment, and so are no wrong option for it."""
    around = Span(span.start - _NEARBY, span.end + _NEARBY)
    labels = {item.label for item in facts.evidence if item.person == person and item.overlap(around) > 0}
    return labels & set(ACTS) | (set() if facts.no_smile(person, span) else SMILES)


def is_smile(act: Evidence) -> bool:
    return act.cue in (Cue.SMILE, Cue.LAUGH)


def saying(facts: Facts, remark: Evidence) -> str:
    """A clause, such as: the person in red asks “Why?”"""
    verb = "asks" if is_question(remark.quote or "") else "says"
    return f"{facts.sight_reference(remark.person) or 'someone'} {verb} {facts.quote(remark)}"


def _goes_on(facts: Facts, act: Evidence) -> bool:
    """It was there already, before a cut or a brief lapse."""
    alike = [other for other in facts.acts if (other.person, other.label) == (act.person, act.label)]
    return any(0 <= act.start - other.end < _UNDER_WAY for other in alike if other is not act)


def _has_moved_on(facts: Facts, remark: Evidence, act: Evidence) -> bool:
    """Another's words, which cannot be quoted, came between."""
    between = Span(remark.end, act.start)
    return any(turn.person != act.person and turn.overlap(between) > _QUICKEST_RESPONSE for turn in facts.turns)
