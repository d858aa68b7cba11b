"""The questions stage: imported questions, and those that proposers make from the scene."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from gift.runtime.errors import UsageError
from gift.runtime.hashing import digest
from gift.schemas.reviews import Decision, Subject
from gift.schemas.tasks import Task
from gift.transforms.clip import ClipView
from gift.transforms.elements import Annotation, Asked, ClipSpan, Question
from gift.transforms.engine.stage import Stage
from gift.transforms.questions import reactions, sampler_sets, traits
from gift.transforms.questions.choosing import choose
from gift.transforms.questions.clip_twins import IN_ITS_CLIP, with_twin_keys
from gift.transforms.questions.facts import Facts, facts_of
from gift.transforms.questions.imported import imported_question
from gift.transforms.questions.joint import PROPOSERS, Propose
from gift.transforms.questions.own_proposers import load_proposers
from gift.transforms.questions.reviewed import approved_in, asked_again
from gift.transforms.settings import QuestionSettings

_Asker = Callable[[Facts], Iterable[Question]]
_OF_ANY_MEDIA: list[_Asker] = [
    traits.faces,
    traits.movements,
    traits.voices,
    traits.prosody,
    traits.words,
    traits.sounds,
    traits.overall,
    reactions.moments,
]
_SAMPLER_SETS: list[_Asker] = [sampler_sets.descriptive, sampler_sets.causal, sampler_sets.nuanced]


def joint_questions(task: str, propose: Propose, facts: Facts) -> Iterator[Question]:
    for proposal in propose(facts):
        yield facts.question(
            "joint",
            task,
            [proposal.question] if isinstance(proposal.question, str) else proposal.question,
            proposal.grounds,
            answer=proposal.answer,
            label=proposal.label,
            twin_key=IN_ITS_CLIP if proposal.has_twins else proposal.asked_elsewhere,
            may_also_be=proposal.may_also_be,
            target=proposal.target,
        )


def ask(
    facts: Facts,
    annotations: Sequence[Annotation],
    settings: QuestionSettings,
    *,
    is_cut: bool,
    approved: Sequence[Subject] = (),
    proposers: Mapping[str, Propose] = PROPOSERS,
) -> list[Question]:
    """A span that only an annotation asked for overlaps the source's own clips, so it gets that annotation alone."""
    askers = list(_OF_ANY_MEDIA)
    if facts.media == "video":
        askers += [functools.partial(joint_questions, task, propose) for task, propose in proposers.items()]
        askers += _SAMPLER_SETS
    made = [question for asker in askers for question in asker(facts)]
    made = [question for question in made if not settings.tasks or question.task in settings.tasks]
    questions = [question for annotation in annotations if (question := imported_question(facts, annotation))]
    questions += [q for q in made if q.kind == "traits" and facts.by_id[q.evidence_ids[0]].labelled_by == "corpus"]
    if settings.made and is_cut:
        questions += choose([question for question in made if question not in questions], facts, settings)
        questions += list(asked_again(approved, questions, made, facts.by_id))
    return with_twin_keys(list({(q.kind, q.text, q.answer): q for q in questions}.values()), facts.clip_id)


class Questions(Stage):
    name = "questions"
    needs = ("timeline", "people", "perceive", "annotations", "is_cut")
    settings: QuestionSettings

    def __init__(self, settings: QuestionSettings, decisions: Mapping[str, Sequence[Decision]] | None = None) -> None:
        super().__init__(settings)
        self._decisions = decisions or {}
        self._own, self._own_code = load_proposers(settings.extra)
        known = sorted({*Task, *self._own} - {Task.WHY, Task.PROPOSALS})
        if unknown := {*settings.tasks, *settings.weights} - set(known):
            raise UsageError(f"questions: there is no task `{min(unknown)}`. There are: {', '.join(known)}.")

    def code(self) -> str:
        return digest(super().code(), self._own_code)

    def inputs(self, ref: ClipSpan) -> list[Subject]:
        return approved_in(ref, self._decisions.get(ref.source_id, []))

    def run(self, clip: ClipView, models: None) -> Asked:
        ref = clip.ref
        facts = facts_of(clip)
        proposers = PROPOSERS | {task: proposer.propose for task, proposer in self._own.items()}
        approved = self.inputs(ref)
        return Asked(
            ask(facts, clip.annotations, self.settings, is_cut=clip.is_cut, approved=approved, proposers=proposers)
        )
