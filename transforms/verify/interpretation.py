"""A proposing model may interpret freely. What its own sentences say was seen or heard must be among its steps."""

import re
from collections.abc import Iterator, Sequence

from gift.schemas.cues import Cue
from gift.schemas.labels import FaceLabel, SoundEvent, VoiceLabel
from gift.schemas.types import Claim
from gift.transforms.verify.case import Case
from gift.transforms.verify.free_text.reading import Checker, Reading
from gift.transforms.verify.free_text.reported_speech import Judge
from gift.transforms.verify.grounding import IMPLIED
from gift.transforms.wording import terms

# These words are as often about something else: "a higher offer", "laughs it off", "music to their ears".
_BEHAVIOURS = {*FaceLabel, SoundEvent.LAUGHTER, SoundEvent.APPLAUSE, VoiceLabel.LOUDER, VoiceLabel.QUIETER}
_ALSO_IMPLIED: dict[str, set[str]] = IMPLIED | {
    FaceLabel.LAUGHING: {FaceLabel.SMILING, SoundEvent.LAUGHTER},
    FaceLabel.SMILING: {SoundEvent.LAUGHTER},
}
# A person, and the few words in which they are plainly the one who acts.
_ACTING = re.compile(
    r"§(\d+)(?:'s|’s)? (?!(?:and|or|to|at|with|when|while|after|as|about|for|that|is|was|has)\b)"
    r"((?:(?:then|only|just|also|keeps|still|\w+ly) )?[\w']+(?: (?:their|to|away|toward)\b(?: \w+)?)?)"
)
_QUOTING = re.compile(
    rf"§(\d+)(?:'s|’s)? (?:\w+ly )?(?:say|said|ask|tell|add|repl|answer|respond|insist|remark|word|line)\w*"
    rf"(?: §\d+)?(?: with| that)?,? (?:{terms.QUOTE.pattern})"
)


def claims(case: Case, judge: Judge, threshold: float) -> str | None:
    steps = case.record.steps or []
    if contradicted := next((step for step in steps if step.verdict == "contradicted"), None):
        return f"the scene contradicts: {contradicted.text}"
    reading = Reading(Checker(case.scene, case.clip, case.references, judge, threshold))
    answer = case.without_given(case.record.answer or "")
    if case.question.strip() and reading.false_premise(case.question):
        return "the scene contradicts what the question takes for granted"
    if any(reading.step(part).verdict == "contradicted" for part in terms.sentences_of(answer)):
        return "the scene contradicts the short answer"
    stated = [claim for step in steps if not step.inferred for claim in step.claims]
    own = [case.question, answer, *(step.text for step in steps if step.inferred)]
    return next((fault for text in own for fault in _faults(text, stated, case)), None)


def _faults(text: str, stated: Sequence[Claim], case: Case) -> Iterator[str]:
    named: list[frozenset[str]] = []

    def token(people: frozenset[str]) -> str:
        named.append(people)
        return f"§{len(named) - 1}"

    masked = case.references.mask(text.replace("§", " "), lambda mention: token(mention.people))
    for label in sorted(terms.labels_in(masked.text) & _BEHAVIOURS):
        if not any(label in _labels_of(claim) for claim in stated):
            yield f"no step shows {label!r}, as in: {text}"
    for match in _ACTING.finditer(terms.QUOTE.sub(" ", masked.text)):
        for label in sorted(terms.labels_in(match[2]) & _BEHAVIOURS):
            doers = {claim.person for claim in stated if label in _labels_of(claim)}
            if None not in doers and doers.isdisjoint(named[int(match[1])]):
                yield f"the steps give {label!r} to someone else, as against: {text}"
    for match in _QUOTING.finditer(masked.text):
        quote = match[2] or match[3]
        speakers = {
            line.person for line in case.cited if line.cue == Cue.LINE and terms.contains(line.quote or "", quote)
        }
        if speakers.isdisjoint(named[int(match[1])]):
            yield f"the scene does not give “{quote}” to that person, as against: {text}"


def _labels_of(claim: Claim) -> set[str]:
    labels = {claim.label or ""} | terms.labels_in(claim.label or "")
    return labels | {implied for label in labels for implied in _ALSO_IMPLIED.get(label, ())}
