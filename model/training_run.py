"""A run while it is trained: its model, its records, and what its checkpoint holds."""

import heapq
import math
import os
import sys
from collections.abc import Iterable
from pathlib import Path

import torch
from accelerate import Accelerator
from msgspec.structs import replace
from torch import Tensor

from gift.model import checkpoint, preflight, run_folder
from gift.model.curriculum import RecordList, by_stage, teachable
from gift.model.features import Features
from gift.model.fitting import fit_reader, standardise
from gift.model.questions import clips_of
from gift.model.settings import TRAINING_STAGES, TrainingStage, TrainSettings
from gift.model.trained import trained_sizes
from gift.model.vegas import Vegas
from gift.runtime import hub
from gift.runtime.errors import GiftError, UsageError
from gift.runtime.hashing import fraction
from gift.schemas.dataset import Dataset
from gift.schemas.tasks import Task
from gift.schemas.types import Record

_MAY_CHANGE = ("checkpoint_steps", "gradient_checkpointing", "max_minutes")  # When a run is resumed.


class TrainingRun:
    def __init__(self, dataset: Dataset, folder: Path, settings: TrainSettings, accelerator: Accelerator) -> None:
        self.folder, self.settings, self.accelerator = folder, settings, accelerator
        self.records = by_stage(dataset.records(split="train"), settings.data_share)
        self._require_records(f"The train split of {dataset.location} has no records to train on", "more videos")
        fresh = checkpoint.RunState(
            settings=settings,
            dataset_checksum=dataset.manifest.checksum,
            frame_encoder=preflight.check_encoder(dataset, settings.model.sampler.encoder),
            processes=accelerator.num_processes,
        )
        self.is_resumed = (folder / checkpoint.FILE).exists()
        self.state = self._resumed(fresh) if self.is_resumed else fresh
        self.model = self._load_model()
        self.features = Features(folder / run_folder.CACHE, self.model.sizes, self.model.backbone, accelerator.device)
        self.held_out = self._validation_sample(dataset)
        self._take_clips(dataset)
        self._leave_out_unteachable()
        self.losses: dict[str, list[float]] = {}
        self.best: dict[str, Tensor] = {}
        if self.is_resumed:
            checkpoint.restore(self.model.trained_state(), folder)
            self.losses = {
                stage: values.tolist() for stage, values in checkpoint.read_section(folder, "losses").items()
            }
            self.best = checkpoint.read_section(folder, "best")
        else:
            self.state = replace(self.state, backbone_revision=hub.revision(settings.model.backbone))
            self._fit()

    @property
    def records_a_step(self) -> int:
        return self.settings.batch_size * self.settings.accumulation * self.accelerator.num_processes

    def steps(self, stage: TrainingStage) -> int:
        full = math.ceil(self.settings.plan(stage).epochs * len(self.records[stage]) / self.records_a_step)
        return self.state.step_limits.get(stage, full)

    def save(self, optimizer: dict[str, Tensor]) -> None:
        if self.accelerator.is_main_process:
            losses = {stage: torch.tensor(values) for stage, values in self.losses.items()}
            sections = {"model": self.model.trained_state(), "best": self.best, "optimizer": optimizer}
            checkpoint.save_checkpoint(self.folder, self.state, sections | {"losses": losses})

    def say(self, text: str) -> None:
        if self.accelerator.is_main_process:
            print(text, file=sys.stderr, flush=True)

    def _require_records(self, problem: str, remedy: str) -> None:
        if not any(self.records[stage] for stage in TRAINING_STAGES if self.settings.plan(stage).epochs):
            raise GiftError(f"{problem}. It needs {remedy}.")

    def _resumed(self, fresh: checkpoint.RunState) -> checkpoint.RunState:
        stored = checkpoint.read_state(self.folder)
        harmless = {name: getattr(fresh.settings, name) for name in _MAY_CHANGE}
        differences = {
            "another dataset": stored.dataset_checksum != fresh.dataset_checksum,
            "other settings": replace(stored.settings, **harmless) != fresh.settings,
            f"{stored.processes} processes": stored.processes != fresh.processes and stored.step > 0,
        }
        if changed := [name for name, differs in differences.items() if differs]:
            advice = "Go on with those, or train into a new folder."
            raise UsageError(f"{self.folder} was started with {changed[0]}. {advice}")
        return replace(stored, processes=fresh.processes)

    def _load_model(self) -> Vegas:
        settings, accelerator = self.settings, self.accelerator
        dtype = {"bf16": torch.bfloat16, "fp16": torch.float16}.get(accelerator.mixed_precision, torch.float32)
        preflight.check_memory(settings, accelerator.device, dtype.itemsize, _local_processes())
        torch.manual_seed(settings.seed)
        model = Vegas(trained_sizes(self.folder, self.state), dtype, self.state.format_version)
        if settings.gradient_checkpointing:
            model.llm.activation_checkpointing_enable({"use_reentrant": False})
        return model.place(accelerator.device)

    def _validation_sample(self, dataset: Dataset) -> dict[TrainingStage, RecordList]:
        def sample(records: Iterable[Record]) -> RecordList:
            return RecordList(heapq.nsmallest(self.settings.validation_records, records, lambda own: fraction(own.id)))

        return {stage: sample(own) for stage, own in by_stage(dataset.records(split="validation")).items()}

    def _take_clips(self, dataset: Dataset) -> None:
        share = self.accelerator.local_process_index, _local_processes()
        for split, stages in (("train", self.records), ("validation", self.held_out)):
            wanted = {name for records in stages.values() for record in records for name in clips_of(record)}
            self.features.take_clips(dataset, split, wanted, share)
        self.accelerator.wait_for_everyone()

    def _leave_out_unteachable(self) -> None:
        if self.state.format_version == 1:
            limit = self.settings.model.response_tokens
            self.say(f"{self.folder} goes on as an earlier release began it, which cuts responses at {limit} tokens.")
            return
        left_out = {}
        for stage in TRAINING_STAGES:
            self.held_out[stage], _ = teachable(self.held_out[stage], self.model, self.features)
            self.records[stage], causes = teachable(self.records[stage], self.model, self.features)
            left_out[stage] = dict(causes)
            for cause, count in causes.most_common():
                self.say(f"Left out of the {stage} stage, because {cause}: {count}")
        self.state = replace(self.state, left_out=left_out)
        self._require_records("Every record was left out, so there are no records to train on", "higher limits")

    def _fit(self) -> None:
        clip_ids = {record.clip_id for records in self.records.values() for record in records}
        standardise(self.model, self.features, clip_ids)
        if not (self.settings.traits.epochs and self.settings.reader_records):
            return
        for task in (Task.FACE, Task.VOICE):
            labels = fit_reader(self.model, self.features, self.records["traits"], task, self.settings.reader_records)
            learned = ", ".join(f"{count} {label}" for label, count in labels.most_common())
            self.say(
                f"The {task} reader is fitted on {learned}." if labels else f"Too few records for a {task} reader."
            )


def _local_processes() -> int:
    return int(os.environ.get("LOCAL_WORLD_SIZE", 1))
