"""The questions stage. A new kind of question is a Task, and a function that is listed here."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from gift.runtime.hashing import fraction
from gift.schemas.labels import AnswerLabel, Emotion
from gift.schemas.reviews import Decision, Subject
from gift.transforms.clip import ClipView
from gift.transforms.elements import Annotation, Asked, ClipSpan, Question
from gift.transforms.engine.stage import Stage
from gift.transforms.questions import reactions, sampler_sets, traits
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.imported import imported_question
from gift.transforms.questions.joint import comparing, responding, speaking
from gift.transforms.questions.reviewed import approved_in, asked_again
from gift.transforms.settings import QuestionSettings

_Asker = Callable[[Facts], Iterable[Question]]
_TRAITS: list[_Asker] = [
    traits.faces,
    traits.movements,
    traits.voices,
    traits.prosody,
    traits.words,
    traits.sounds,
    traits.overall,
]
_VIDEO_ONLY: list[_Asker] = [
    speaking.delivery,
    responding.listener,
    responding.sound_reaction,
    speaking.said_when,
    responding.change,
    comparing.agreement,
    comparing.contrast,
    comparing.leading,
    speaking.emphasis,
    responding.why,
    speaking.manner,
    sampler_sets.descriptive,
    sampler_sets.causal,
    sampler_sets.nuanced,
]
_FLAT_LABELS = (Emotion.NEUTRAL, AnswerLabel.AGREE, AnswerLabel.NOT_SHOWN)
_MOST_OF_ONE_ANSWER, _MOST_OF_A_FLAT_ANSWER = 2, 1


def ask(
    facts: Facts,
    annotations: Sequence[Annotation],
    settings: QuestionSettings,
    *,
    is_cut: bool,
    approved: Sequence[Subject] = (),
) -> list[Question]:
    """A span that only an annotation asked for overlaps the source's own clips, so it gets that annotation alone."""
    questions = [question for annotation in annotations if (question := imported_question(facts, annotation))]
    labelled = {item.id for item in facts.evidence if item.labelled_by == "corpus"}
    evidence = {item.id: item for item in facts.evidence}
    video_only = _VIDEO_ONLY if facts.media == "video" else []
    for asker in (*_TRAITS, *video_only, reactions.moments):
        made = list(asker(facts))
        questions += [q for q in made if q.kind == "traits" and q.evidence_ids[0] in labelled]
        if settings.made and is_cut:
            questions += _varied([q for q in made if q not in questions], facts, settings.per_task)
            questions += list(asked_again(approved, questions, made, evidence))
    return list({(q.kind, q.text, q.answer): q for q in questions}.values())


def _varied(questions: Iterable[Question], facts: Facts, limit: int) -> list[Question]:
    """Different answers first."""
    seen: Counter[tuple[str, str | None]] = Counter()
    ranked = []
    for question in sorted(questions, key=lambda q: fraction(facts.clip_id, q.text)):
        key = question.task, question.label or question.answer
        seen[key] += 1
        most = _MOST_OF_A_FLAT_ANSWER if question.label in _FLAT_LABELS else _MOST_OF_ONE_ANSWER
        if seen[key] <= most:
            ranked.append((seen[key], question))
    ranked.sort(key=lambda pair: pair[0])
    return [question for _, question in ranked[:limit]]


class Questions(Stage):
    name = "questions"
    needs = ("timeline", "perceive", "annotations", "is_cut")
    settings: QuestionSettings

    def __init__(self, settings: QuestionSettings, decisions: Mapping[str, Sequence[Decision]] | None = None) -> None:
        super().__init__(settings)
        self._decisions = decisions or {}

    def inputs(self, ref: ClipSpan) -> list[Subject]:
        return approved_in(ref, self._decisions.get(ref.source_id, []))

    def run(self, clip: ClipView, models: None) -> Asked:
        ref = clip.ref
        facts = Facts(ref.clip_id, ref.media, ref, clip.perceived, clip.timeline.shots)
        return Asked(ask(facts, clip.annotations, self.settings, is_cut=clip.is_cut, approved=self.inputs(ref)))
