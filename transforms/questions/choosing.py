"""Which of the questions that a clip could be asked are asked."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gift.runtime.hashing import fraction
from gift.schemas.cues import Cue
from gift.schemas.labels import AnswerLabel, Emotion
from gift.transforms.elements import Question
from gift.transforms.questions.facts import Facts
from gift.transforms.settings import QuestionSettings

_FLAT_LABELS = (Emotion.NEUTRAL, AnswerLabel.AGREE, AnswerLabel.NO_SMILE, AnswerLabel.NOT_SHOWN)
_MOST_OF_ONE_ANSWER, _MOST_OF_A_FLAT_ANSWER = 2, 1
_MOST_ON_ONE_ACT = 3  # More `joint` questions on one smile or nod would be padding.
_MOST_NOT_SHOWN = 1
_CONTEXT_CUES = (Cue.LINE, Cue.TURN, Cue.PRESENCE)


def choose(questions: Sequence[Question], facts: Facts, settings: QuestionSettings) -> list[Question]:
    """Tasks take turns, each as often as its weight says, so that a cap leaves a clip varied."""
    queue = []
    for task in dict.fromkeys(question.task for question in questions):
        weight = settings.weights.get(task, 1.0)
        own = _varied([question for question in questions if question.task == task], facts)
        allowed = max(1, round(settings.per_task * weight)) if weight else 0
        queue += [(rank / weight, question) for rank, question in enumerate(own[:allowed], 1)]
    queue.sort(key=lambda entry: (entry[0], entry[1].kind != "joint", len(entry[1].evidence_ids) < 3))
    chosen = list(_without_padding([question for _, question in queue], facts))[: settings.per_clip]
    return [question for question in questions if question in chosen]


def _varied(questions: Sequence[Question], facts: Facts) -> list[Question]:
    """Different answers first."""
    seen: Counter[str | None] = Counter()
    ranked = []
    for question in sorted(questions, key=lambda question: fraction(facts.clip_id, question.text)):
        answer = question.label or question.answer
        seen[answer] += 1
        if seen[answer] <= (_MOST_OF_A_FLAT_ANSWER if question.label in _FLAT_LABELS else _MOST_OF_ONE_ANSWER):
            ranked.append((seen[answer], question))
    return [question for _, question in sorted(ranked, key=lambda pair: pair[0])]


def _without_padding(questions: Sequence[Question], facts: Facts) -> Iterator[Question]:
    uses: Counter[str] = Counter()
    for question in questions:
        if question.kind != "joint":
            yield question
        elif question.label == AnswerLabel.NOT_SHOWN:
            uses[AnswerLabel.NOT_SHOWN] += 1
            if uses[AnswerLabel.NOT_SHOWN] <= _MOST_NOT_SHOWN:
                yield question
        else:
            acts = [name for name in question.evidence_ids if facts.by_id[name].cue not in _CONTEXT_CUES]
            if not acts or any(uses[name] < _MOST_ON_ONE_ACT for name in acts):
                uses.update(acts)
                yield question
