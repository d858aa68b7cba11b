"""The generate stage: a writer words each question's answer, and it becomes a record."""

from collections.abc import Iterator, Sequence

from gift.runtime.errors import UsageError
from gift.runtime.hashing import digest
from gift.schemas.types import Provenance, Record, Relevance
from gift.transforms.clip import ClipView
from gift.transforms.elements import ClipRef, Question, Scored, Written
from gift.transforms.engine.backends import TORCH_INT8
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.engine.store import Store, source_folder
from gift.transforms.generate.composer import Composer
from gift.transforms.generate.endpoint import EndpointWriter
from gift.transforms.generate.prompting import read_prompts
from gift.transforms.generate.writer import Brief, Declined, Draft, Writer, reacted, shows_picture
from gift.transforms.networks.catalogue import revision
from gift.transforms.settings import EndpointSettings, GenerateSettings
from gift.transforms.wording.references import References

_COMPOSER = "composer@1"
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
            folder=source_folder(clip.ref.source_id),
        )
        yield brief, relevance


class Generate(Stage):
    name = "generate"
    needs: tuple[str, ...] = ("timeline", "perceive", "questions", "score", "split")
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
            self.prompts = read_prompts(settings.prompts)

    def revisions(self) -> dict[str, str]:
        if self.settings.writer == "local":
            return {"writer": f"local:{revision(self.settings.model)}"}
        if self.settings.writer == "endpoint":
            return {"writer": f"endpoint:{self.settings.model}"}
        return {"writer": _COMPOSER}

    def inputs(self, ref: ClipRef) -> object:
        return self.prompts, self._keep_options, self.settings.writer == "endpoint" and self._endpoint.url

    def load(self) -> Writer:
        if self.settings.writer == "local":
            from gift.transforms.generate.local import LocalWriter

            return LocalWriter(self.settings, self.prompts)
        if self.settings.writer == "endpoint":
            return EndpointWriter(self.settings, self._endpoint, self.prompts, self._store)
        return Composer()

    def without_models(self, clip: ClipView) -> Written | None:
        return None if clip.questions else Written([], [])

    def run_batch(self, clips: Sequence[ClipView], models: Writer) -> list[Written]:
        work = [list(briefs_of(clip, images=self.settings.images)) for clip in clips]
        unanswered = [brief for own in work for brief, _ in own if not self._without_writer(brief.question)]
        drafts = iter(models.write(unanswered))
        return [self._written(clip, own, drafts) for clip, own in zip(clips, work, strict=True)]

    def _without_writer(self, question: Question) -> Draft | Declined | None:
        """People's own reactions are kept in their own words, and rules answer nothing that the scene does not."""
        if question.annotation and question.annotation.reactions:
            return reacted(question.annotation.reactions)
        if question.annotation and not question.answer and self.settings.writer == "composer":
            return Declined("the scene does not answer this question; give an answer, or use a model writer")
        return None

    def _written(
        self, clip: ClipView, work: Sequence[tuple[Brief, Relevance | None]], drafts: Iterator[Draft | Declined]
    ) -> Written:
        written = Written([], [])
        for brief, relevance in work:
            draft = self._without_writer(brief.question) or next(drafts)
            text = Draft("") if isinstance(draft, Declined) else draft
            written.records.append(self._record(clip, brief, relevance, text))
            written.declined.append(draft.reason if isinstance(draft, Declined) else None)
        return written

    def _record(self, clip: ClipView, brief: Brief, relevance: Relevance | None, draft: Draft) -> Record:
        question, source = brief.question, brief.question.annotation
        choice = source if self._keep_options and source and source.answer_index is not None else None
        times = clip.timeline.frame_times
        inside = [at for at, time in enumerate(times) if question.target and question.target.holds(time)]
        return Record(
            id=digest(clip.ref.clip_id, question.kind, question.task, question.text, draft.response, length=20),
            kind=question.kind,
            task=question.task,
            split=clip.split,
            clip_id=clip.ref.clip_id,
            modalities=question.modalities,
            instruction=question.text,
            response=draft.response,
            answer=question.answer or draft.answer,
            label=question.label,
            options=choice.options if choice else None,
            answer_index=choice.answer_index if choice else None,
            evidence_ids=question.evidence_ids,
            relevance=relevance,
            target_frames=inside or None,
            reactions=draft.reactions,
            steps=draft.steps,
            provenance=_provenance(brief, self.revisions()["writer"]),
        )


def _provenance(brief: Brief, writer: str) -> Provenance:
    origins = sorted({item.origin for item in brief.evidence})
    is_labelled = bool(brief.evidence) and brief.evidence[0].labelled_by == "corpus"
    if source := brief.question.annotation:
        is_given = is_labelled or source.answer or source.reactions
        return Provenance(writer, origins, "corpus" if is_given else "model", source.origin, source.licence)
    if is_labelled:
        return Provenance(writer, origins, "corpus", licence=brief.evidence[0].licence)
    return Provenance(writer, origins, "model")
