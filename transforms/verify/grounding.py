"""Checks that hold a record's text against its clip. Each gives the fault that it found, or None."""

import re
from collections.abc import Iterator

from gift.runtime.text import plain_words
from gift.schemas.types import Evidence, Span
from gift.transforms.verify.case import Case
from gift.transforms.wording import terms
from gift.transforms.wording.references import Masked, identity, is_speech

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
    for masked in case.texts.values():
        for quote in terms.quotes_in(masked.text):
            if not any(terms.contains(source, quote) for source in said):
                return f"“{quote}” is not in the transcript"
            if not any(terms.contains(item.quote or "", quote) for item in case.cited):
                return f"“{quote}” is not in the cited evidence"
    return None


def times(case: Case) -> str | None:
    for masked in case.texts.values():
        stated = terms.times_in(masked.text)
        if outside := [time for time in stated if not case.clip.holds(time, _ROUNDING_SECONDS)]:
            return f"{outside[0]:g} s is outside the clip"
        about = [item for _, support in _claims(masked, case) for item in support] or case.cited
        if stray := [time for time in stated if not any(item.holds(time, _ROUNDING_SECONDS) for item in about)]:
            return f"nothing that it cites for this happens at {stray[0]:g} s"
        # "From A to B" also says when something starts and ends.
        if len(stated) == 2 and not any(_runs_between(item, *stated) for item in about):
            return f"nothing that it cites for this runs from {stated[0]:g} s to {stated[1]:g} s"
    return None


def people(case: Case) -> str | None:
    cited = {identity(item) for item in case.cited}
    for masked in case.texts.values():
        stranger = masked.stranger
        if stranger and not any(stranger in item.label.lower() for item in case.cited):
            return f"“{stranger}” is nobody's reference, given the record's inputs"
        for mention in masked.mentions:
            if mention.people.isdisjoint(cited):
                return f"{mention.reference} is not in the cited evidence"
    return None


def claims(case: Case) -> str | None:
    for text, masked in case.texts.items():
        for claim, support in _claims(masked, case):
            if not support:
                return f"the cited evidence does not bear out {claim!r} in: {text}"
    return None


def personal(case: Case) -> str | None:
    own = terms.unquoted(case.references.mask(case.response).text)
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
    if not case.given and (quote := _quote_in_both(record.instruction, record.answer or "")):
        return f"the question already quotes “{quote}”"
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


def _quote_in_both(question: str, answer: str) -> str | None:
    answered = terms.quotes_in(answer)
    return next((asked for asked in terms.quotes_in(question) if any(terms.contains(q, asked) for q in answered)), None)


def _may_be_about(item: Evidence, named: set[str]) -> bool:
    """An unsure voice is not given to anyone."""
    if person := identity(item):
        return person in named
    return not is_speech(item)


def _claims(masked: Masked, case: Case) -> Iterator[tuple[str, list[Evidence]]]:
    """Each emotion, cue, sound and quote in a sentence, with the evidence that fits its person, sense and time."""
    text, named = masked.text, masked.people
    own, stated = terms.unquoted(text), terms.times_in(text)
    span = Span(min(stated), max(stated)) if len(stated) == 2 else None
    seen, heard = bool(_SEEN.search(own)), bool(_HEARD.search(own))

    def fits(item: Evidence) -> bool:
        if named and not _may_be_about(item, named):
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
        matching = [item for item in case.cited if terms.contains(item.quote or "", quote)]
        yield quote, [item for item in matching if fits(item) or not (attributed or span)]
