"""Checks that hold a record's text against its clip. Each gives the fault that it found, or None."""

import re

from gift.runtime.text import plain_words
from gift.schemas.cues import Cue
from gift.schemas.labels import FaceLabel, SoundEvent
from gift.schemas.types import ModelInput
from gift.transforms.verify.case import Case
from gift.transforms.verify.steps import is_sighting
from gift.transforms.wording import terms
from gift.transforms.wording.acts import predicates
from gift.transforms.wording.references import identity

_ROUNDING_SECONDS = 0.06  # Times are written to a tenth of a second.
_ANSWERING_WORDS = terms.stems(
    "yes both only partly first then back words face shown speaker look appear comes says while same goes someone else"
)
_SERVED_BY: dict[ModelInput, set[str]] = {
    "video": {"face", "scene"},
    "image": {"face", "scene"},
    "audio": {"voice", "sound", "scene"},
    "text": {"words"},
}
IMPLIED: dict[str, set[str]] = {
    FaceLabel.LAUGHING: {FaceLabel.SMILING},
    SoundEvent.AUDIENCE_LAUGHTER: {SoundEvent.LAUGHTER},
}


def references(case: Case) -> str | None:
    if missing := set(case.record.evidence_ids) - {item.id for item in case.cited}:
        return f"it cites {min(missing)}, which its clip does not have"
    return None if case.cited or case.given else "it cites no evidence"


def quotes(case: Case) -> str | None:
    said = [case.transcript, *(item.quote for item in case.cited if item.quote and item.labelled_by == "corpus")]
    for masked in case.texts:
        for quote in terms.quotes_in(masked.text):
            if not any(terms.contains(source, quote) for source in said):
                return f"“{quote}” is not in the transcript"
            if not any(terms.contains(item.quote or "", quote) for item in case.cited):
                return f"“{quote}” is not in the cited evidence"
    return None


def times(case: Case) -> str | None:
    for masked in case.texts:
        stated = terms.times_in(masked.text)
        if outside := [time for time in stated if not case.clip.holds(time, _ROUNDING_SECONDS)]:
            return f"{outside[0]:g} s is outside the clip"
    return None


def people(case: Case) -> str | None:
    cited = {identity(item) for item in case.cited} | {item.toward for item in case.cited}
    stated = [claim for step in case.record.steps or () for claim in step.claims]
    cited |= {claim.toward for claim in stated} | {claim.person for claim in stated if claim.cue == Cue.SIGHTING}
    if case.is_proposed:  # It may be about someone who is only spoken to.
        cited |= {person.id for person in case.scene.people}
    for masked in case.texts:
        stranger = masked.stranger
        if stranger and not any(stranger in item.label.lower() for item in case.cited):
            return f"“{stranger}” is nobody's reference, given the record's inputs"
        for mention in masked.mentions:
            if mention.people.isdisjoint(cited):
                return f"{mention.reference} is not in the cited evidence"
    return None


def claims(case: Case) -> str | None:
    """No step is contradicted, and the question and the short answer say nothing that the steps do not."""
    record, steps = case.record, case.record.steps or []
    if contradicted := next((step for step in steps if step.verdict == "contradicted"), None):
        return f"the scene contradicts: {contradicted.text}"
    if record.kind == "reactions" or record.provenance.question_origin:
        return None
    told = " ".join(step.text for step in steps if step.verdict == "supported")
    shown = terms.labels_in(told) | {label for item in case.cited for label in terms.labels_of(item)}
    shown |= {implied for label in shown for implied in IMPLIED.get(label, ())}
    if unfounded := terms.labels_in(case.references.mask(case.question).text) - shown:
        return f"the question takes {min(unfounded)!r} for granted, and no step bears it out"
    answer = case.references.mask(record.answer or "", lambda mention: "").text
    known = " ".join([told, record.instruction, *(item.label for item in case.cited)])
    novel = {word for word in plain_words(answer) if not terms.labels_in(word) & shown}
    if novel := terms.stems(" ".join(novel)) - terms.stems(known) - _plain_wordings(case) - _ANSWERING_WORDS:
        return f"no step bears out {min(novel)!r} in the short answer"
    return None


def support(case: Case) -> str | None:
    """What is stated as seen or heard must be supported. An interpretation must have such steps to rest on."""
    own = [step for step in case.record.steps or () if case.without_given(step.text) == step.text]
    for step in own:
        if is_sighting(step) and case.sightings == "none":
            return f"no perceiver saw this: {step.text}"
        if is_sighting(step) and case.sightings == "confirmed" and not step.seen_by:
            return f"no second look confirms: {step.text}"
        if step.verdict != "supported" and not (step.inferred or is_sighting(step)):
            return f"the scene does not bear out: {step.text}"
    needs_grounds = any(step.inferred for step in own) or not case.given
    has_grounds = any(step.verdict == "supported" and not step.inferred for step in own)
    if needs_grounds and case.record.kind != "reactions" and not has_grounds:
        return "it has no supported step to rest on"
    return None


def personal(case: Case) -> str | None:
    own = terms.unquoted(" ".join(masked.text for masked in case.texts))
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
    if not (case.given or case.is_proposed) and (quote := _quote_in_both(record.instruction, record.answer or "")):
        return f"the question already quotes “{quote}”"
    is_yes_or_no = plain_words(record.answer or "")[:1] in (["yes"], ["no"])
    answer = terms.stems(record.answer or "") - {"look"}
    compares = len(case.references.mask(record.instruction).people) > 1
    if answer and answer <= terms.stems(record.instruction) and not (is_yes_or_no or compares or case.is_proposed):
        return "every word of the answer is in the question"
    return None


def modalities(case: Case) -> str | None:
    record, used = case.record, {item.modality for item in case.cited}
    stated = [claim for step in record.steps or () if not step.inferred for claim in step.claims]
    used |= {claim.modality for claim in stated if claim.cue == Cue.SIGHTING}
    if case.is_proposed and not case.given and all(claim.cue == Cue.LINE for claim in stated):
        return "it rests on the words alone, so a transcript would answer it"
    if record.kind == "traits" and len(used) > 1:
        return f"a traits record cites {' and '.join(sorted(used))}"
    if record.kind == "joint" and not case.given and len(used) < 2:
        return "a joint record needs two modalities"
    idle = [name for name in record.modalities if used.isdisjoint(_SERVED_BY[name])]
    if record.kind == "joint" and not (case.given or case.is_proposed) and idle:
        return f"it lists {idle[0]}, and no step needs it"
    return None


def _plain_wordings(case: Case) -> set[str]:
    """A step may word its claim in another way than the short answer does."""
    stated = [claim for step in case.record.steps or () if step.verdict == "supported" for claim in step.claims]
    return terms.stems(" ".join(text for claim in stated for text in predicates(claim, is_plural=True)))


def _quote_in_both(question: str, answer: str) -> str | None:
    answered = terms.quotes_in(answer)
    return next((asked for asked in terms.quotes_in(question) if any(terms.contains(q, asked) for q in answered)), None)
