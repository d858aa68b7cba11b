"""A proposing model may interpret freely. What its own sentences say was seen or heard must be among its steps."""

import re
from collections.abc import Iterator, Sequence

from gift.runtime.text import plain_words
from gift.schemas.cues import Cue
from gift.schemas.types import Claim
from gift.transforms.verify.case import Case
from gift.transforms.verify.free_text.reading import Checker, Reading
from gift.transforms.verify.free_text.reported_speech import Judge
from gift.transforms.verify.mentioned import BEHAVIOURS, is_out_of_order, labels_shown
from gift.transforms.wording import terms

# A person, and the few words in which they are plainly the one who acts.
_ACTING = re.compile(
    r"§(\d+)(?:'s|’s)? (?!(?:and|or|to|at|with|when|while|after|as|about|for|that|is|was|has)\b)"
    r"((?:(?:then|only|just|also|keeps|still|\w+ly) )?[\w']+(?: (?:their|to|away|toward)\b(?: \w+)?)?)"
)
_SPEAKING = re.compile(r"§(\d+) (?:then |\w+ly )?(?:says|said|asks|asked|tells|told|insists)\b(?! nothing)")
_SAYS = (
    r"(?:say|said|ask|tell|add|repl|answer|respond|insist|remark|word|line|continu|conclud)\w*"
    r"|(?:follow|go|come|open|counter|finish|end|clos|start|begin|cut)\w*(?: (?:up|on|back|in|it))*(?= with)"
)
_QUOTING = re.compile(
    rf"§(\d+)(?:'s|’s)? (?:then |\w+ly )?(?:{_SAYS})(?: §\d+)?(?: with| that)?,? (?:{terms.QUOTE.pattern})"
)


def claims(case: Case, judge: Judge, threshold: float) -> str | None:
    steps = case.record.steps or []
    if contradicted := next((step for step in steps if step.verdict == "contradicted"), None):
        return f"the scene contradicts: {contradicted.text}"
    if case.doubt:
        return f"the model, rereading it, finds: {case.doubt}"
    reading = Reading(Checker(case.scene, case.clip, case.references, judge, threshold))
    answer = case.without_given(case.record.answer or "")
    if case.question.strip() and reading.false_premise(case.question):
        return "the scene contradicts what the question takes for granted"
    if any(reading.step(part).verdict == "contradicted" for part in terms.sentences_of(answer)):
        return "the scene contradicts the short answer"
    stated = [claim for step in steps if not step.inferred for claim in step.claims]
    named = case.references.mask(answer, lambda mention: "")
    if named.mentions and not plain_words(named.text) and named.people.isdisjoint(claim.person for claim in stated):
        return "no step is about the person who is the answer"
    own = [case.question, answer, *(step.text for step in steps if step.inferred)]
    return next((fault for text in own for fault in _faults(text, stated, case)), None)


def _faults(text: str, stated: Sequence[Claim], case: Case) -> Iterator[str]:
    named: list[frozenset[str]] = []

    def token(people: frozenset[str]) -> str:
        named.append(people)
        return f"§{len(named) - 1}"

    masked = case.references.mask(text.replace("§", " "), lambda mention: token(mention.people))
    for label in sorted(terms.labels_in(masked.text) & BEHAVIOURS):
        if not any(label in labels_shown(claim) for claim in stated):
            yield f"no step shows {label!r}, as in: {text}"
    for match in _ACTING.finditer(terms.QUOTE.sub(" ", masked.text)):
        for label in sorted(terms.labels_in(match[2]) & BEHAVIOURS):
            doers = {claim.person for claim in stated if label in labels_shown(claim)}
            if None not in doers and doers.isdisjoint(named[int(match[1])]):
                yield f"the steps give {label!r} to someone else, as against: {text}"
    for match in _QUOTING.finditer(masked.text):
        quote = match[2] or match[3]
        speakers = {
            line.person for line in case.cited if line.cue == Cue.LINE and terms.contains(line.quote or "", quote)
        }
        if speakers.isdisjoint(named[int(match[1])]):
            yield f"the scene does not give “{quote}” to that person, as against: {text}"
    heard = {claim.person for claim in stated if claim.cue == Cue.LINE}
    for match in _SPEAKING.finditer(masked.text):
        if None not in heard and heard.isdisjoint(named[int(match[1])]):
            yield f"no step has a line by that person, as against: {text}"
    if is_out_of_order(masked.text, stated):
        yield f"the steps have these in the other order, as against: {text}"
