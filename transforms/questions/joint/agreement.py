"""Whether a speaker's manner goes with their words."""

from collections.abc import Iterator

from gift.schemas.cues import Cue
from gift.schemas.labels import AnswerLabel, Valence, valence
from gift.schemas.types import Evidence
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.responses import is_smile

_SURE_WORDING = 0.8
_SHARE_OF_LINE = 0.5


def propose(facts: Facts) -> Iterator[Proposal]:
    for line in facts.lines:
        who = facts.sight_reference(line.person)
        wording = next(iter(facts.about_line(line, "words", Cue.SENTIMENT)), None)
        if (
            not (who and line.person and wording and valence(wording.label))
            or (wording.confidence or 1) < _SURE_WORDING
        ):
            continue
        quote = facts.quote(line)
        wordings = [
            f"Does the face of {who} match their words as they say {quote}?",
            f"When {who} says {quote}, does their expression go with the words?",
        ]
        if act := _telling_act(facts, line):
            agrees = (Valence.POSITIVE if is_smile(act) else valence(act.label)) == valence(wording.label)
            opening, link = ("Yes", "and") if agrees else ("No", "but")
            answer = f"{opening}: the words are {wording.label}, {link} they {facts.do(act)}."
            label = AnswerLabel.AGREE if agrees else AnswerLabel.CONFLICT
            yield Proposal(wordings, answer, [line, wording, act], label, target=line)
        elif valence(wording.label) == Valence.POSITIVE and (denial := facts.no_smile(line.person, line)):
            answer = f"Only partly: the words are {wording.label}, but they do not smile."
            yield Proposal(wordings, answer, [line, wording, denial], AnswerLabel.PARTLY, target=line)


def _telling_act(facts: Facts, line: Evidence) -> Evidence | None:
    own = [
        act for act in facts.acts if act.person == line.person and act.overlap(line) >= _SHARE_OF_LINE * line.seconds
    ]
    return next((act for act in own if is_smile(act) or valence(act.label)), None)
