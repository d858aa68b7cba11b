"""What a lone speaker's face shows throughout. The question has no word of its clip, so it has twins in others."""

from collections.abc import Iterator

from gift.schemas.labels import Absence, AnswerLabel, Emotion
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal

_QUESTION = "What expression does the speaker keep while talking?"
_LEAST_TALK_SECONDS = 1
_SHARE_OF_TALK_SEEN = 0.6


def propose(facts: Facts) -> Iterator[Proposal]:
    total = sum(turn.seconds for turn in facts.turns)
    if total < _LEAST_TALK_SECONDS or facts.several_voices:
        return
    seen = [(turn, face) for turn in facts.turns if (face := facts.speakers_expression(turn))]
    speakers = {turn.person for turn in facts.turns}
    labels = {face.label for face in facts.expressions if face.person in speakers}
    is_kept = len(labels) == 1 and sum(turn.seconds for turn, _ in seen) >= _SHARE_OF_TALK_SEEN * total
    if is_kept and labels != {Emotion.NEUTRAL}:
        turn, face = max(seen, key=lambda pair: pair[0].seconds)
        grounds = [turn, face, *facts.cues_of(face)]
        yield Proposal(_QUESTION, facts.they_do([face]), grounds, face.label, asked_elsewhere=_QUESTION, target=turn)
    elif absent := facts.absence(Absence.NO_FACE):
        grounds = [max(facts.turns, key=lambda turn: turn.seconds), *absent]
        answer = "The speaker's face is not shown."
        yield Proposal(_QUESTION, answer, grounds, AnswerLabel.NOT_SHOWN, asked_elsewhere=_QUESTION)
