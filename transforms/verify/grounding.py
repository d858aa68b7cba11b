"""Checks that hold a record's text against its clip. Each gives the fault that it found, or None."""

import re
from collections.abc import Iterator

from gift.runtime.text import plain_words
from gift.schemas.types import Evidence, Span
from gift.transforms.verify.case import Case
from gift.transforms.wording import terms

_ROUNDING_SECONDS = 0.06  # Times are written to a tenth of a second.
_EDGE_SECONDS = 0.75  # How far a stated start or end may lie from the evidence's.
_SHARE_OF_STATED_SPAN = 0.5
_SEEN = re.compile(r"\b(?:looks?|looking|face|facial|expression)\b")
_HEARD = re.compile(r"\b(?:sounds|voice|tone)\b")
_RUNNER_UP = re.compile(r"could also|next likeliest|went to")
_ATTRIBUTION = re.compile(r"\b(?:says|saying|said|words from)\b")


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
        if outside := [time for time in stated if not case.clip.holds(time, _ROUNDING_SECONDS)]:
            return f"{outside[0]:g} s is outside the clip"
        about = [item for _, support in _claims(text, case) for item in support] or case.cited
        if stray := [time for time in stated if not any(item.holds(time, _ROUNDING_SECONDS) for item in about)]:
            return f"nothing that it cites for this happens at {stray[0]:g} s"
        # "From A to B" also says when something starts and ends.
        if len(stated) == 2 and not any(_runs_between(item, *stated) for item in about):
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
        if item.labelled_by == "corpus":
            own = own.replace(item.label.lower(), " ")
    match = terms.PERSONAL.search(own)
    return f"{match[0]!r} guesses at someone's age, gender, ethnicity or health" if match else None


def giveaway(case: Case) -> str | None:
    record = case.record
    offers_choice = case.given and re.search(r"\bor\b", terms.unquoted(record.instruction))
    if record.kind == "reactions" or offers_choice:
        return None
    if record.label in terms.EMOTIONS and re.search(terms.EMOTIONS[record.label], record.instruction.lower()):
        return f"the question already says {record.label!r}"
    is_yes_or_no = plain_words(record.answer or "")[:1] in (["yes"], ["no"])
    answer = terms.stems(record.answer or "") - {"look"}
    if answer and answer <= terms.stems(record.instruction) and not is_yes_or_no:
        return "every word of the answer is in the question"
    return None


def modalities(case: Case) -> str | None:
    record, used = case.record, {item.modality for item in case.cited}
    if record.kind == "traits" and len(used) > 1:
        return f"a traits record cites {' and '.join(sorted(used))}"
    if record.kind == "joint" and not case.given and len(used) < 2:
        return "a joint record needs two modalities"
    return None


def _runs_between(item: Evidence, start: float, end: float) -> bool:
    return max(abs(item.start - start), abs(item.end - end)) <= _EDGE_SECONDS


def _contains(text: str, part: str) -> bool:
    return f" {' '.join(plain_words(part))} " in f" {' '.join(plain_words(text))} "


def _claims(text: str, case: Case) -> Iterator[tuple[str, list[Evidence]]]:
    """Each emotion, cue, sound and quote in a sentence, with the evidence that fits its person, sense and time."""
    own, named, stated = terms.unquoted(text), terms.people_in(text), terms.times_in(text)
    span = Span(min(stated), max(stated)) if len(stated) == 2 else None
    seen, heard = bool(_SEEN.search(own)), bool(_HEARD.search(own))

    def fits(item: Evidence) -> bool:
        own_names = {item.place, item.speaker} - {None}
        if named and own_names and named.isdisjoint(own_names):
            return False
        return span is None or item.overlap(span) >= _SHARE_OF_STATED_SPAN * span.seconds - _ROUNDING_SECONDS

    for label in sorted(terms.labels_in(text)):
        support = [item for item in case.cited if label in terms.labels_of(item) and fits(item)]
        if _RUNNER_UP.search(own):
            support += [i for i in case.cited for share in i.distribution if label in terms.labels_in(share.label)]
        if label in terms.EMOTIONS and seen != heard:
            support = [item for item in support if item.modality in ("face" if seen else "voice", "scene")]
        yield label, support
    # A line that someone else's look is set against need not be theirs.
    attributed = bool(_ATTRIBUTION.search(own)) and not text.endswith("?")
    for quote in terms.quotes_in(text):
        matching = [item for item in case.cited if _contains(item.quote or "", quote)]
        yield quote, [item for item in matching if fits(item) or not (attributed or span)]
