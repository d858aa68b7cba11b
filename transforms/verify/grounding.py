"""Checks that hold a record's text against its clip. Each gives the fault that it found, or None."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from gift.runtime.text import plain_words
from gift.schemas.types import Evidence, Record, Span, Timed
from gift.transforms.wording import terms

_SLACK = 0.06  # Times are written to a tenth of a second.
_EDGE = 0.75
_SEEN = re.compile(r"\b(?:looks?|looking|face|facial|expression)\b")
_HEARD = re.compile(r"\b(?:sounds|voice|tone)\b")
_HEDGED = re.compile(r"could also|next likeliest|went to")


@dataclass
class Case:
    """`given` is text that a corpus or a user supplied: it is theirs, and is not checked."""

    record: Record
    clip: Timed
    evidence: dict[str, Evidence]
    transcript: str
    given: list[str]

    @cached_property
    def cited(self) -> list[Evidence]:
        return [self.evidence[name] for name in self.record.evidence_ids if name in self.evidence]

    @cached_property
    def response(self) -> str:
        record = self.record
        text = (
            " ".join(f"{r.view[:1].upper()}{r.view[1:]}: {r.reason}." for r in record.reactions)
            if record.reactions
            else record.response
        )
        return self._without_given(text)

    @cached_property
    def sentences(self) -> list[str]:
        """The response's own sentences; a quote stays whole within its sentence."""
        quotes = [match.span() for match in terms.QUOTE.finditer(self.response)]
        ends = [m.end() for m in re.finditer(r"[.!?。！？][”\"]?\s+(?=[^a-z\s])|;\s", self.response)]
        cuts = [0, *(end for end in ends if not any(a < end < b for a, b in quotes)), len(self.response)]
        return [text for a, b in zip(cuts, cuts[1:], strict=False) if plain_words(text := self.response[a:b].strip())]

    @cached_property
    def texts(self) -> list[str]:
        return [self._without_given(self.record.instruction), *self.sentences]

    def _without_given(self, text: str) -> str:
        for given in self.given:
            text = re.sub(re.escape(given), " ", text, count=1, flags=re.IGNORECASE)
        return text


def references(case: Case) -> str | None:
    if missing := set(case.record.evidence_ids) - set(case.evidence):
        return f"it cites {min(missing)}, which its clip does not have"
    return None if case.cited or case.given else "it cites no evidence"


def quotes(case: Case) -> str | None:
    said = [case.transcript, *(item.quote for item in case.cited if item.quote and item.labelled_by == "corpus")]
    for text in case.texts:
        for quote in terms.quotes_in(text):
            if not any(_contains(source, quote) for source in said):
                return f"“{quote}” is not in the transcript"
            if not any(_contains(item.quote or "", quote) for item in case.cited):
                return f"“{quote}” is not in the cited evidence"
    return None


def times(case: Case) -> str | None:
    for text in case.texts:
        stated = terms.times_in(text)
        if outside := [time for time in stated if not case.clip.holds(time, _SLACK)]:
            return f"{outside[0]:g} s is outside the clip"
        about = [item for _, support in _claims(text, case) for item in support] or case.cited
        if stray := [time for time in stated if not any(item.holds(time, _SLACK) for item in about)]:
            return f"nothing that it cites for this happens at {stray[0]:g} s"
        # "From A to B" also says when something starts and ends.
        if len(stated) == 2 and not any(max(abs(i.start - stated[0]), abs(i.end - stated[1])) <= _EDGE for i in about):
            return f"nothing that it cites for this runs from {stated[0]:g} s to {stated[1]:g} s"
    return None


def people(case: Case) -> str | None:
    known = {name for item in case.cited for name in (item.place, item.speaker)}
    for text in case.texts:
        if unknown := terms.people_in(text) - known:
            return f"{min(unknown)} is not in the cited evidence"
    return None


def claims(case: Case) -> str | None:
    for text in case.texts:
        for claim, support in _claims(text, case):
            if not support:
                return f"the cited evidence does not bear out {claim!r} in: {text}"
    return None


def personal(case: Case) -> str | None:
    own = terms.unquoted(case.response)
    for item in case.cited:
        own = own.replace(item.label.lower(), " ") if item.labelled_by == "corpus" else own
    match = terms.PERSONAL.search(own)
    return f"{match[0]!r} guesses at someone's age, gender, ethnicity or health" if match else None


def giveaway(case: Case) -> str | None:
    record = case.record
    asked, answer = terms.stems(record.instruction), terms.stems(record.answer or "") - {"look"}
    if record.kind == "reactions" or re.search(r"\bor\b", terms.unquoted(record.instruction)) and case.given:
        return None
    if record.label in terms.EMOTIONS and re.search(terms.EMOTIONS[record.label or ""], record.instruction.lower()):
        return f"the question already says {record.label!r}"
    is_yes_or_no = plain_words(record.answer or "")[:1] in (["yes"], ["no"])
    return "every word of the answer is in the question" if answer and answer <= asked and not is_yes_or_no else None


def modalities(case: Case) -> str | None:
    record, used = case.record, {item.modality for item in case.cited}
    if record.kind == "traits" and len(used) > 1:
        return f"a traits record cites {' and '.join(sorted(used))}"
    if record.kind == "joint" and not case.given and len(used) < 2:
        return "a joint record needs two modalities"
    return None


CHECKS: list[Callable[[Case], str | None]] = [references, quotes, people, claims, times, personal, giveaway, modalities]


def _contains(text: str, part: str) -> bool:
    return f" {' '.join(plain_words(part))} " in f" {' '.join(plain_words(text))} "


def _claims(text: str, case: Case) -> Iterator[tuple[str, list[Evidence]]]:
    """Each emotion, cue, sound and quote in a sentence, with the evidence that fits its person, sense and time."""
    own, named, stated = terms.unquoted(text), terms.people_in(text), terms.times_in(text)
    span = Span(min(stated), max(stated)) if len(stated) == 2 else None
    seen, heard = bool(_SEEN.search(own)), bool(_HEARD.search(own))

    def fits(item: Evidence) -> bool:
        own_names = {item.place, item.speaker} - {None}
        about_someone_else = bool(named and own_names and named.isdisjoint(own_names))
        return not about_someone_else and (span is None or item.overlap(span) >= 0.5 * span.seconds - _SLACK)

    for label in sorted(terms.labels_in(text)):
        support = [item for item in case.cited if label in terms.labels_of(item) and fits(item)]
        if _HEDGED.search(own):
            support += [i for i in case.cited for share in i.distribution if label in terms.labels_in(share.label)]
        if label in terms.EMOTIONS and seen != heard:
            support = [item for item in support if item.modality in ("face" if seen else "voice", "scene")]
        yield label, support
    # A line that someone else's look is set against need not be theirs.
    attributed = bool(re.search(r"\b(?:says|saying|said|words from)\b", own)) and not text.endswith("?")
    for quote in terms.quotes_in(text):
        matching = [item for item in case.cited if _contains(item.quote or "", quote)]
        yield quote, [item for item in matching if fits(item) or not (attributed or span)]
