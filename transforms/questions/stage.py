"""The questions stage. A new kind of question is one function, named in its module's ASKERS."""

from collections import Counter
from collections.abc import Iterable, Sequence

from gift.runtime.hashing import fraction
from gift.transforms.clip import ClipView
from gift.transforms.elements import Annotation, Asked, Question
from gift.transforms.engine.stage import Stage
from gift.transforms.questions import joint, reactions, sampler_sets, traits
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.imported import imported_question
from gift.transforms.settings import QuestionSettings


def ask(facts: Facts, annotations: Sequence[Annotation], settings: QuestionSettings, *, is_cut: bool) -> list[Question]:
    """A span that only an annotation asked for overlaps the source's own clips, so it gets that annotation alone."""
    questions = [question for annotation in annotations if (question := imported_question(facts, annotation))]
    labelled = {item.id for item in facts.evidence if item.labelled_by == "corpus"}
    askers = traits.ASKERS + (joint.ASKERS + sampler_sets.ASKERS) * (facts.media == "video") + reactions.ASKERS
    for asker in askers:
        made = list(asker(facts))
        questions += [q for q in made if q.kind == "traits" and q.evidence_ids[0] in labelled]
        if settings.made and is_cut:
            questions += _varied([q for q in made if q not in questions], facts, settings.per_task)
    return list({(q.kind, q.text, q.answer): q for q in questions}.values())


def _varied(questions: Iterable[Question], facts: Facts, limit: int) -> list[Question]:
    """Different answers first, and one answer at most twice; a flat one only once."""
    seen: Counter[tuple[str, str | None]] = Counter()
    ranked = []
    for question in sorted(questions, key=lambda q: fraction(facts.clip_id, q.text)):
        key = question.task, question.label or question.answer
        seen[key] += 1
        if seen[key] <= (1 if question.label in ("neutral", "agree", joint.NOT_SHOWN) else 2):
            ranked.append((seen[key], question))
    return [question for _, question in sorted(ranked, key=lambda pair: pair[0])[:limit]]


class Questions(Stage):
    name = "questions"
    needs = ("perceive", "annotations", "is_cut")
    settings: QuestionSettings

    def run(self, clip: ClipView, models: None) -> Asked:
        ref = clip.ref
        facts = Facts(ref.clip_id, ref.media, ref, clip.perceived.evidence)
        return Asked(ask(facts, clip.annotations, self.settings, is_cut=clip.is_cut))
