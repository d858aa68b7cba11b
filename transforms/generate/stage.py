"""The generate stage: a writer words each question's answer, and it becomes a record."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gift.runtime.errors import UsageError
from gift.schemas.types import Relevance
from gift.transforms.clip import ClipView
from gift.transforms.elements import ClipRef, Question, Scored, Written
from gift.transforms.engine.backends import TORCH_INT8
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.engine.store import Store
from gift.transforms.generate.composer import Composer
from gift.transforms.generate.model_writer import ModelWriter
from gift.transforms.generate.prompting import writer_prompts
from gift.transforms.generate.records import COMPOSER, record_of
from gift.transforms.generate.writer import Brief, Declined, Draft, Writer, reacted, reasoned, shows_picture
from gift.transforms.networks.catalogue import revision
from gift.transforms.routes.endpoint import EndpointRoute
from gift.transforms.settings import EndpointSettings, GenerateSettings
from gift.transforms.wording.references import References

_CLIPS_IN_FLIGHT = 16  # So that the endpoint's requests do not drain at the end of each clip.


def briefs_of(clip: ClipView, *, images: bool) -> Iterator[tuple[Brief, Relevance | None]]:
    perceived = clip.perceived
    for question, relevance in zip(clip.questions, clip.result("score", Scored).relevance, strict=True):
        shown = relevance.selected if relevance and images and shows_picture(question) else []
        brief = Brief(
            clip_id=clip.ref.clip_id,
            question=question,
            evidence=[clip.evidence[name] for name in question.evidence_ids],
            frames=[clip.frames[at] for at in shown],
            is_timed=clip.ref.media != "image",
            references=References(perceived.people, perceived.evidence, question.modalities),
            source_id=clip.ref.source_id,
        )
        yield brief, relevance


class Generate(Stage):
    name = "generate"
    needs: tuple[str, ...] = ("timeline", "perceive", "questions", "score", "split")
    holds_store = True
    settings: GenerateSettings

    def __init__(self, settings: GenerateSettings, endpoint: EndpointSettings, store: Store, options: bool) -> None:
        super().__init__(settings)
        self._endpoint, self._store, self._keep_options = endpoint, store, options
        if settings.images:
            self.needs = (*self.needs, "frames")
        if settings.writer == "local":
            self.backend = TORCH_INT8
            self.memory = Memory(models=1.2, batch=0.4)
        elif settings.writer == "endpoint":
            self.batch_size = _CLIPS_IN_FLIGHT
        self.prompts: dict[str, str] = {}
        if settings.writer == "endpoint" and not endpoint.url:
            raise UsageError("generate.writer is `endpoint`, so endpoint.url must be set.")
        if settings.writer != "composer":
            self.prompts = writer_prompts(settings.prompts)

    def revisions(self) -> dict[str, str]:
        if self.settings.writer == "local":
            return {"writer": f"local:{revision(self.settings.model)}"}
        if self.settings.writer == "endpoint":
            return {"writer": f"endpoint:{self.settings.model}"}
        return {"writer": COMPOSER}

    def inputs(self, ref: ClipRef) -> object:
        endpoint = self.settings.writer == "endpoint" and (self._endpoint.url, self._endpoint.reasoning_effort)
        return self.prompts, self._keep_options, endpoint

    def load(self) -> Writer:
        settings, endpoint = self.settings, self._endpoint
        if settings.writer == "local":
            from gift.transforms.routes.local import LocalRoute

            local = LocalRoute(settings.model, self._store, needs_sight=settings.images)
            return ModelWriter(local, revision(settings.model), settings, self.prompts)
        if settings.writer == "endpoint":
            return ModelWriter(
                EndpointRoute(endpoint, self._store, "generate.max_tokens"),
                endpoint.url or "",
                settings,
                self.prompts,
                concurrency=endpoint.concurrency,
                reasoning_effort=endpoint.reasoning_effort,
            )
        return Composer()

    def lasts(self, result: Written) -> bool:
        return not result.is_provisional

    def without_models(self, clip: ClipView) -> Written | None:
        return None if clip.questions else Written([], [])

    def run_batch(self, clips: Sequence[ClipView], models: Writer) -> list[Written]:
        work = [list(briefs_of(clip, images=self.settings.images)) for clip in clips]
        unanswered = [brief for own in work for brief, _ in own if not self._without_writer(brief.question)]
        drafts = iter(models.write(unanswered))
        return [self._written(clip, own, drafts) for clip, own in zip(clips, work, strict=True)]

    def _without_writer(self, question: Question) -> Draft | Declined | None:
        """People and a proposing model keep their own words, and rules answer nothing that the scene does not."""
        if told := question.told:
            return Declined(told.declined) if told.declined else reasoned(question.answer, told.steps)
        if question.annotation and question.annotation.reactions:
            return reacted(question.annotation.reactions)
        if question.annotation and not question.answer and self.settings.writer == "composer":
            return Declined("the scene does not answer this question; give an answer, or set propose.route")
        return None

    def _written(
        self, clip: ClipView, work: Sequence[tuple[Brief, Relevance | None]], drafts: Iterator[Draft | Declined]
    ) -> Written:
        records, reasons, is_provisional = [], [], False
        for brief, relevance in work:
            draft = self._without_writer(brief.question) or next(drafts)
            text = Draft("") if isinstance(draft, Declined) else draft
            record = record_of(clip, brief.question, text, self.revisions()["writer"], self._keep_options)
            records.append(replace(record, relevance=relevance))
            reasons.append(draft.reason if isinstance(draft, Declined) else None)
            is_provisional |= isinstance(draft, Declined) and draft.is_passing
        return Written(records, reasons, is_provisional)
