"""Which records each stage trains on, with which inputs, and which it must leave out."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

import msgspec
from msgspec.structs import replace

from gift.model.example import Example
from gift.model.feature_store import Citable, StoredClip
from gift.model.features import Features
from gift.model.questions import EVERY_INPUT
from gift.model.settings import TRAINING_STAGES, TrainingStage
from gift.model.vegas import Vegas
from gift.runtime.hashing import fraction
from gift.schemas.ids import source_of
from gift.schemas.prompt import subtitle_lines
from gift.schemas.types import ModelInput, Record, Span

_SLACK_SECONDS = 0.25  # Between evidence and a frame that shows it.


class RecordList:
    """Records in one flat buffer, a few hundred bytes each."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._data, self._ends = bytearray(), array("q", [0])
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        self._data += msgspec.msgpack.encode(replace(record, relevance=None, checks=[], steps=None))
        self._ends.append(len(self._data))

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __iter__(self) -> Iterator[Record]:
        return (self[at] for at in range(len(self)))

    def __getitem__(self, at: int) -> Record:
        return msgspec.msgpack.decode(self._data[self._ends[at] : self._ends[at + 1]], type=Record)


def by_stage(records: Iterable[Record], share: float = 1.0) -> dict[TrainingStage, RecordList]:
    """A smaller share of the sources lies within every larger one."""
    stages = {stage: RecordList() for stage in TRAINING_STAGES}
    for record in records:
        if fraction("data share", source_of(record.clip_id)) <= share:
            for stage in stages_of(record):
                stages[stage].add(record)
    return stages


def stages_of(record: Record) -> list[TrainingStage]:
    """Text alone never passes the projector, and only a tuned language model takes up options."""
    if record.kind == "sampler":
        return ["sampler"] if record.relevance and "video" in record.modalities else []
    if record.kind != "traits" or record.modalities == ["text"]:
        return ["joint"]
    return ["traits", "joint"] if record.options else ["traits"]


def inputs_of(record: Record, stage: TrainingStage) -> Collection[ModelInput]:
    """In use a model gets all of a clip, so the last stage gives it that, but for the plain reading of a line."""
    is_plain_reading = record.kind == "traits" and not record.options
    return EVERY_INPUT if stage == "joint" and not is_plain_reading else record.modalities


def teachable(records: RecordList, model: Vegas, features: Features) -> tuple[RecordList, Counter[str]]:
    """Also counts the others, by cause. They would teach a model to break off, or to invent."""
    kept, causes = RecordList(), Counter[str]()
    for record in records:
        if cause := _fault(record, model, features.clip(record.clip_id)):
            causes[cause] += 1
        else:
            kept.add(record)
    return kept, causes


def _fault(record: Record, model: Vegas, clip: StoredClip) -> str | None:
    if len(model.layout.response_tokens(model.layout.reply(record))) > model.sizes.response_tokens:
        return "its response is over model.response_tokens"
    cited = [item for item in clip.evidence if item.id in record.evidence_ids]
    example = Example(record.instruction, words=clip.words)
    for item in cited:
        if item.modality in ("face", "scene") and clip.media == "video" and not _is_in_a_frame(item, record, clip):
            return "no stored frame shows what it cites"
        if item.modality == "words" and not _is_in_the_subtitles(item, example, model):
            return "the words that it cites do not fit in model.subtitle_tokens"
        if item.modality in ("voice", "sound") and not _is_heard(item, example, model, Span(clip.start, clip.end)):
            return "the sound that it cites does not fit in model.audio_tokens"
    return None


def _is_in_a_frame(item: Citable, record: Record, clip: StoredClip) -> bool:
    frames = [ref.frame for ref in record.composite or () if ref.clip_id == record.clip_id] or range(len(clip.times))
    return any(item.holds(clip.times[at], _SLACK_SECONDS) for at in frames)


# Where a question names no moment, what is kept depends on the frames, so it is sure only if nothing is cut.
def _is_in_the_subtitles(item: Citable, example: Example, model: Vegas) -> bool:
    kept = {line.start for line in model.layout.subtitles(example, [])}
    cut = [line for line in subtitle_lines(example.words) if line.start not in kept]
    return all(line.overlap(item) <= 0 for line in cut) if example.moments else not cut


def _is_heard(item: Citable, example: Example, model: Vegas, whole: Span) -> bool:
    heard = model.layout.sound_window(whole, example.moments)
    return heard.overlap(item) > 0 if example.moments else heard.seconds >= whole.seconds
