"""The propose stage: a model's questions join the rules', and people's are explained."""

import functools
import math
from typing import NamedTuple, get_args

from gift.runtime.completions import Body, Completion
from gift.runtime.errors import UsageError
from gift.schemas.cues import Cue
from gift.schemas.types import Rejected
from gift.transforms.clip import ClipView
from gift.transforms.elements import Asked, ClipRef, Question
from gift.transforms.engine import counters
from gift.transforms.engine.backends import TORCH_INT8
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.engine.store import Store
from gift.transforms.generate.records import record_of
from gift.transforms.generate.writer import reasoned
from gift.transforms.networks.catalogue import revision
from gift.transforms.propose.cast import Cast
from gift.transforms.propose.deciding import Exchange, Means
from gift.transforms.propose.drafting import Drafting
from gift.transforms.propose.events import events_of
from gift.transforms.propose.given import given_questions
from gift.transforms.propose.marked_frames import marked_frames
from gift.transforms.propose.replies import Topic
from gift.transforms.propose.requests import Prompting, Requests, Wanted, proposer_prompts, scene_data
from gift.transforms.propose.twins import with_twin_keys
from gift.transforms.questions.facts import Facts, facts_of
from gift.transforms.routes.endpoint import EndpointRoute
from gift.transforms.routes.files import FileRoute
from gift.transforms.routes.route import Route, request_for
from gift.transforms.routes.tokens import prompt_tokens
from gift.transforms.settings import EndpointSettings, ProposeSettings, QuestionSettings, VerifySettings
from gift.transforms.verify.case import PROPOSER, case_of
from gift.transforms.verify.checks import verify_record
from gift.transforms.verify.free_text.reported_speech import Judge
from gift.transforms.verify.stage import lazy_judge

_LINES_A_QUESTION = 1.5  # A clip of few words holds few questions.
# For a dry run, from the replies on the tuning scenes.
_TOKENS_A_RECORD = 260
_SECOND_REPLY_OVER_FIRST = 0.07
_SHARE_OF_CLIPS_REPAIRED = 0.2


class _Models(NamedTuple):
    route: Route
    judge: Judge


class Propose(Stage):
    name = "propose"
    amends = "questions"
    needs: tuple[str, ...] = ("timeline", "transcribe", "people", "perceive", "questions", "split", "is_cut")
    memory = Memory(models=0.7, batch=0.02)
    holds_store = True
    settings: ProposeSettings

    def __init__(
        self,
        settings: ProposeSettings,
        questions: QuestionSettings,
        verify: VerifySettings,
        endpoint: EndpointSettings,
        store: Store,
    ) -> None:
        super().__init__(settings)
        self._verify, self._endpoint, self._store = verify, endpoint, store
        self._prompting = Prompting(settings, proposer_prompts(settings.prompts), endpoint.reasoning_effort)
        chosen = [topic for topic in get_args(Topic) if not questions.tasks or topic in questions.tasks]
        self._topics = [topic for topic in chosen if questions.made and questions.weights.get(topic, 1)]
        if settings.images:
            self.needs = (*self.needs, "frames")
        if settings.route == "local":
            self.backend, self.memory = TORCH_INT8, Memory(models=3.0, batch=0.5)
        elif settings.route == "endpoint":
            self.thread_safe, self.at_once = True, endpoint.concurrency
            if not endpoint.url:
                raise UsageError("propose.route is `endpoint`, so endpoint.url must be set.")

    def revisions(self) -> dict[str, str]:
        model = self.settings.model or ""
        return {
            "proposer": revision(model) if self.settings.route == "local" else model,
            "entailment": revision(self._verify.model),
        }

    def inputs(self, ref: ClipRef) -> object:
        return self._prompting, self._topics, self._verify

    def load(self) -> _Models:
        return _Models(self._route(), lazy_judge(self._verify.model))

    def lasts(self, result: Asked) -> bool:
        return not result.is_provisional

    def without_models(self, clip: ClipView) -> Asked | None:
        wanted = self._wanted(clip, facts_of(clip))
        return None if wanted.new or wanted.given else Asked(clip.questions)

    def run(self, clip: ClipView, models: _Models) -> Asked:
        facts, proposer = facts_of(clip), self.revisions()["proposer"]
        wanted, writer = self._wanted(clip, facts), f"{PROPOSER}{proposer}"

        def ask(body: Body) -> Completion:
            completion, spent = models.route.ask(request_for(clip.ref.source_id, body, proposer))
            counters.count(self.name, "requests")
            counters.count(self.name, "tokens", spent)
            return completion

        cast, events = Cast(facts), events_of(facts)
        means = Means(
            self._requests(clip, cast, scene_data(facts, cast, events), wanted),
            Drafting(facts, cast, events, writer),
            ask,
            functools.partial(self._fault_of, clip, models.judge),
            writer,
            looks_again=self.settings.images and self._verify.sightings != "none",
            rereads=self.settings.reread,
        )
        asked = Exchange(means, wanted).run(clip.questions)
        questions = with_twin_keys(asked.questions, lambda question: not means.fault_of(question), facts.clip_id)
        return Asked(questions, asked.is_provisional)

    def expected_tokens(self, clip: ClipView) -> tuple[float, float]:
        """In and out, for both requests."""
        facts = facts_of(clip)
        wanted = self._wanted(clip, facts)
        if not (records := wanted.new + len(wanted.given)):
            return 0, 0
        cast = Cast(facts)
        requests = self._requests(clip, cast, scene_data(facts, cast, events_of(facts)), wanted)
        first = prompt_tokens(requests.first(), self._endpoint.image_tokens)
        again = 1 if self.settings.reread or self.settings.images else _SHARE_OF_CLIPS_REPAIRED
        reply = records * _TOKENS_A_RECORD
        sent_back = reply if self.settings.reread else 0
        return (1 + again) * first + sent_back, (1 + _SECOND_REPLY_OVER_FIRST) * reply

    def _route(self) -> Route:
        if self.settings.route == "endpoint":
            return EndpointRoute(self._endpoint, self._store, "propose.max_tokens")
        if self.settings.route == "files":
            return FileRoute(self._store)
        from gift.transforms.routes.local import LocalRoute

        return LocalRoute(self.settings.model or "", self._store, needs_sight=self.settings.images)

    def _wanted(self, clip: ClipView, facts: Facts) -> Wanted:
        lines = facts.of("words", Cue.LINE)
        is_conversation = clip.is_cut and facts.media == "video" and bool(self._topics and facts.staging.presences)
        new = min(self.settings.questions, math.ceil(len(lines) / _LINES_A_QUESTION)) if is_conversation else 0
        return Wanted(new, self._topics, given_questions(clip.questions, facts))

    def _requests(self, clip: ClipView, cast: Cast, scene: dict[str, object], wanted: Wanted) -> Requests:
        frames = marked_frames(clip, cast, self.settings.frames) if self.settings.images else []
        return Requests(self._prompting, scene, frames, wanted)

    def _fault_of(self, clip: ClipView, judge: Judge, question: Question) -> str | None:
        assert question.told
        if question.told.declined:
            return question.told.declined
        draft = record_of(clip, question, reasoned(question.answer, question.told.steps), question.told.writer)
        record = verify_record(case_of(draft, question, clip, self._verify.sightings), judge, self._verify.entailment)
        return record.detail if isinstance(record, Rejected) else None
