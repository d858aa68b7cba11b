"""A stage's examples for a data loader. Their features are computed beforehand, in batches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from gift.model.curriculum import RecordList, inputs_of
from gift.model.example import Example
from gift.model.features import Features
from gift.model.questions import frame_refs, record_example
from gift.model.settings import TrainingStage
from gift.model.vegas import Vegas
from gift.runtime import resources
from gift.schemas.types import FrameRef

_RECORDS_AT_ONCE = 256
_MOST_WORKERS = 4


@dataclass(frozen=True)
class _ReadPatches:
    """Stands for `Pictures.patches` between processes."""

    frames: list[int]
    patches: Tensor

    def __call__(self, wanted: Sequence[int], /) -> Tensor:
        return self.patches[[self.frames.index(at) for at in wanted]]


class StageExamples(Dataset[Example]):
    def __init__(self, model: Vegas, features: Features, records: RecordList, stage: TrainingStage) -> None:
        self._model, self._features, self._records, self._stage = model, features, records, stage
        self._frames: dict[int, list[int]] = {}

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, at: int) -> Example:
        example, frames = self._example(at), self._frames[at]
        if pictures := example.pictures:
            example = example._replace(
                pictures=pictures._replace(patches=_ReadPatches(frames, pictures.patches(frames)))
            )
        return example if self._stage == "sampler" else example._replace(frames=frames)

    def batches(self, order: Sequence[Sequence[int]]) -> Iterator[list[Example]]:
        """On a CPU, workers would only take cores from the model."""
        self.prepare(at for batch in order for at in batch)
        workers = min(_MOST_WORKERS, resources.cores() - 1) if self._model.device.type == "cuda" else 0
        options = {"num_workers": workers, "collate_fn": list, "generator": torch.Generator()}
        return iter(DataLoader(self, batch_sampler=order, **options))

    @torch.no_grad()
    def prepare(self, wanted: Iterable[int]) -> None:
        """After its own stage the sampler is frozen, so its choice is made once, and only those frames are encoded."""
        waiting = sorted(set(wanted) - self._frames.keys())
        is_quick = len(waiting) <= _RECORDS_AT_ONCE
        for first in tqdm(range(0, len(waiting), _RECORDS_AT_ONCE), "features", leave=False, disable=is_quick or None):
            records = {at: self._records[at] for at in waiting[first : first + _RECORDS_AT_ONCE]}
            with_video = [record for record in records.values() if "video" in inputs_of(record, self._stage)]
            self._features.encode_hints(record.instruction for record in with_video)
            refs: list[FrameRef] = []
            for at, record in records.items():
                self._frames[at] = self._frames_needed(self._example(at))
                refs += frame_refs(record, self._frames[at])
            self._features.encode_frames(refs)

    def _frames_needed(self, example: Example) -> list[int]:
        if self._stage == "sampler" and example.pictures:
            return list(range(len(example.pictures.embeddings)))
        return self._model.select(example).frames

    def _example(self, at: int) -> Example:
        record = self._records[at]
        example = record_example(self._features, record, inputs_of(record, self._stage))
        return example._replace(response=self._model.layout.reply(record))
