"""The three stages of training, resumable to the same weights."""

import contextlib
import math
import os
import sys
from array import array
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
import torch
from accelerate import Accelerator
from msgspec.structs import replace
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from gift.model import checkpoint, preflight, run_folder
from gift.model.features import Features
from gift.model.plots import plot_losses
from gift.model.questions import record_example
from gift.model.settings import TRAINING_STAGES, StagePlan, TrainingStage, TrainSettings
from gift.model.vegas import Vegas
from gift.runtime.errors import GiftError, UsageError
from gift.runtime.hashing import digest
from gift.schemas.dataset import Dataset
from gift.schemas.types import Record

_MOST_GRADIENT_NORM = 1.0
_WARM_UP_SHARE = 0.05
_CLIPS_FOR_STATISTICS = 200


def stage_of(record: Record) -> TrainingStage | None:
    """Text alone never passes the projector, so traits of words wait for the stage that tunes the LLM."""
    if record.kind == "sampler":
        return "sampler" if record.relevance and "video" in record.modalities else None
    return "traits" if record.kind == "traits" and record.modalities != ["text"] else "joint"


def train(
    dataset: Dataset, run: Path, settings: TrainSettings, *, until: TrainingStage = "joint"
) -> dict[str, list[float]]:
    """Trains, or goes on with, the run in `run`. Gives each stage's losses by step."""
    run_folder.check_is_ours(run)
    accelerator = Accelerator(mixed_precision=_precision(settings), cpu=not torch.cuda.is_available())
    run.mkdir(parents=True, exist_ok=True)
    with run_folder.locked(run) if accelerator.is_main_process else contextlib.nullcontext():
        return _Trainer(dataset, run, settings, accelerator).train(until)


def _precision(settings: TrainSettings) -> str:
    if settings.precision != "auto":
        return settings.precision
    if not torch.cuda.is_available():
        return "no"
    return "bf16" if torch.cuda.is_bf16_supported() else "fp16"


def _learning_rate(plan: StagePlan, step: int, steps: int) -> float:
    """A linear warm-up, times a cosine from the peak down to a tenth of it."""
    warm_up = min(1.0, (step + 1) / max(1.0, _WARM_UP_SHARE * steps))
    return plan.learning_rate * warm_up * (0.55 + 0.45 * math.cos(math.pi * step / steps))


class _Records:
    """A stage's records in one flat buffer, a few hundred bytes each."""

    def __init__(self) -> None:
        self._data, self._ends = bytearray(), array("q", [0])

    def add(self, record: Record) -> None:
        self._data += msgspec.msgpack.encode(replace(record, relevance=None, checks=[], evidence_ids=[]))
        self._ends.append(len(self._data))

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __iter__(self) -> Iterator[Record]:
        return (self[at] for at in range(len(self)))

    def __getitem__(self, at: int) -> Record:
        return msgspec.msgpack.decode(self._data[self._ends[at] : self._ends[at + 1]], type=Record)


class _Trainer:
    def __init__(self, dataset: Dataset, run: Path, settings: TrainSettings, accelerator: Accelerator) -> None:
        self._run, self._settings, self._accelerator = run, settings, accelerator
        self._records = self._read_records(dataset)
        fresh = checkpoint.RunState(
            settings=settings,
            dataset_checksum=dataset.manifest.checksum,
            frame_encoder=preflight.check_encoder(dataset, settings.model.sampler.encoder),
            processes=accelerator.num_processes,
        )
        resumed = (run / checkpoint.FILE).exists()
        self._state = self._resumed(fresh) if resumed else fresh
        dtype = {"bf16": torch.bfloat16, "fp16": torch.float16}.get(accelerator.mixed_precision, torch.float32)
        local_processes = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        preflight.check_memory(settings, accelerator.device, dtype.itemsize, local_processes)
        torch.manual_seed(settings.seed)
        self._model = Vegas(settings.model, dtype).place(accelerator.device)
        if settings.gradient_checkpointing:
            self._model.llm.activation_checkpointing_enable({"use_reentrant": False})
        self._features = Features(run / run_folder.CACHE, settings.model, self._model.backbone, accelerator.device)
        self._features.take_clips(dataset, "train", share=(accelerator.local_process_index, local_processes))
        accelerator.wait_for_everyone()
        self._losses: dict[str, list[float]] = {}
        if resumed:
            checkpoint.restore(self._model.trained_state(), run)
            self._losses = {stage: values.tolist() for stage, values in checkpoint.read_section(run, "losses").items()}
        else:
            self._standardise()

    def train(self, until: TrainingStage) -> dict[str, list[float]]:
        for stage in TRAINING_STAGES[: TRAINING_STAGES.index(until) + 1]:
            if stage not in self._state.finished:
                if not self._records[stage]:
                    print(f"Skipping the {stage} stage: the train split has no records for it.", file=sys.stderr)
                elif self._settings.plan(stage).epochs:
                    self._train_stage(stage, self._settings.plan(stage))
                self._state = replace(self._state, finished=[*self._state.finished, stage], step=0)
                self._save({})
        losses: dict[str, list[float]] = {
            stage: self._losses[stage] for stage in TRAINING_STAGES if stage in self._losses
        }
        if self._accelerator.is_main_process:
            plot_losses(losses, self._run / run_folder.LOSSES_PICTURE)
        self._accelerator.wait_for_everyone()
        return losses

    def _read_records(self, dataset: Dataset) -> dict[TrainingStage, _Records]:
        records = {stage: _Records() for stage in TRAINING_STAGES}
        for record in dataset.records(split="train"):
            if stage := stage_of(record):
                records[stage].add(record)
        if not any(records[stage] for stage in TRAINING_STAGES if self._settings.plan(stage).epochs):
            raise GiftError(
                f"The train split of {dataset.location} has no records to train on. Build from more videos."
            )
        return records

    def _resumed(self, fresh: checkpoint.RunState) -> checkpoint.RunState:
        stored = checkpoint.read_state(self._run)
        harmless = {name: getattr(fresh.settings, name) for name in ("checkpoint_steps", "gradient_checkpointing")}
        differences = {
            "another dataset": stored.dataset_checksum != fresh.dataset_checksum,
            "other settings": replace(stored.settings, **harmless) != fresh.settings,
            f"{stored.processes} processes": stored.processes != fresh.processes and stored.step > 0,
        }
        if changed := [name for name, differs in differences.items() if differs]:
            raise UsageError(
                f"{self._run} was started with {changed[0]}. Go on with those, or train into a new folder."
            )
        return replace(stored, processes=fresh.processes)

    def _standardise(self) -> None:
        def clips_with(*modalities: str) -> list[str]:
            records = (record for own in self._records.values() for record in own)
            names = {record.clip_id for record in records if set(modalities) & set(record.modalities)}
            return sorted(names, key=digest)[:_CLIPS_FOR_STATISTICS]

        features, projector = self._features, self._model.projector
        sounds = [audio for name in clips_with("audio") if (audio := features.audio(name)) is not None]
        seen = [pictures.embeddings for name in clips_with("video", "image") if (pictures := features.pictures(name))]
        # As many frames of a video as of a photo, lest photos count for nothing.
        frames = [embeddings[[len(embeddings) // 2]] for embeddings in seen]
        for branch, samples in ((projector.audio, sounds), (projector.frames, frames)):
            if len(samples) > 1:
                branch.standardise(torch.cat(samples))

    def _train_stage(self, stage: TrainingStage, plan: StagePlan) -> None:
        settings, accelerator, records = self._settings, self._accelerator, self._records[stage]
        per_step = settings.batch_size * settings.accumulation * accelerator.num_processes
        steps = math.ceil(plan.epochs * len(records) / per_step)
        parameters = self._model.enter_stage(stage)
        adam = torch.optim.AdamW(parameters, plan.learning_rate, weight_decay=0.0)
        model, optimizer = accelerator.prepare(self._model, adam)
        if self._state.step:
            self._restore_optimizer(adam)
        order = self._order(stage, len(records), steps * per_step)
        order = order.reshape(steps, settings.accumulation, accelerator.num_processes, settings.batch_size)
        main, first = accelerator.is_main_process, self._state.step
        board = SummaryWriter(self._run / run_folder.TENSORBOARD / stage, purge_step=first) if main else None
        bar = tqdm(
            range(first, steps),
            stage,
            initial=first,
            total=steps,
            disable=not main,
            mininterval=0.2 if os.isatty(2) else 30,
        )
        for step in bar:
            # Each step has its own seed, so a resumed run draws the same noise without any saved generator.
            torch.manual_seed(int(digest(settings.seed, stage, step, accelerator.process_index, length=8), 16))
            adam.param_groups[0]["lr"] = _learning_rate(plan, step, steps)
            batches = [[records[at] for at in batch] for batch in order[step, :, accelerator.process_index]]
            loss = self._backward(model, batches)
            if not math.isfinite(loss):
                raise GiftError(f"The loss became {loss} at step {step} of {stage}. Lower {stage}.learning_rate.")
            accelerator.clip_grad_norm_(parameters, _MOST_GRADIENT_NORM)
            optimizer.step()
            optimizer.zero_grad()
            self._losses.setdefault(stage, []).append(loss)
            self._state = replace(self._state, step=step + 1)
            bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
            if board:
                board.add_scalar("loss", loss, step)
            if (step + 1) % settings.checkpoint_steps == 0 and step + 1 < steps:
                self._save(self._optimizer_tensors(adam))
        if board:
            board.close()
        accelerator.unwrap_model(model, keep_fp32_wrapper=False)
        accelerator.free_memory()

    def _backward(self, model: torch.nn.Module, batches: list[list[Record]]) -> float:
        total = torch.zeros((), device=self._accelerator.device)
        for batch in batches:
            with self._accelerator.no_sync(model) if batch is not batches[-1] else contextlib.nullcontext():
                answers, targets = model([record_example(self._features, record, is_training=True) for record in batch])
                loss = (answers + self._settings.target_weight * targets).mean() / len(batches)
                self._accelerator.backward(loss)
            total += loss.detach()
        return float(self._accelerator.gather(total[None]).mean())

    def _order(self, stage: TrainingStage, count: int, length: int) -> np.ndarray:
        random = np.random.default_rng(int(digest(self._settings.seed, stage, length=8), 16))
        return np.concatenate([random.permutation(count) for _ in range(math.ceil(length / count))])[:length]

    def _optimizer_tensors(self, adam: torch.optim.AdamW) -> dict[str, torch.Tensor]:
        tensors = {
            f"{at}/{name}": value for at, own in adam.state_dict()["state"].items() for name, value in own.items()
        }
        scaler = self._accelerator.scaler.state_dict() if self._accelerator.scaler else {}
        return tensors | {f"scaler/{name}": torch.tensor(value) for name, value in scaler.items()}

    def _restore_optimizer(self, adam: torch.optim.AdamW) -> None:
        state: dict[str, dict[str, torch.Tensor]] = {}
        for key, value in checkpoint.read_section(self._run, "optimizer").items():
            owner, name = key.split("/")
            state.setdefault(owner, {})[name] = value
        if (scaler := state.pop("scaler", None)) and self._accelerator.scaler:
            self._accelerator.scaler.load_state_dict({name: value.item() for name, value in scaler.items()})
        adam.load_state_dict(adam.state_dict() | {"state": {int(at): own for at, own in state.items()}})

    def _save(self, optimizer: dict[str, torch.Tensor]) -> None:
        if self._accelerator.is_main_process:
            losses = {stage: torch.tensor(values) for stage, values in self._losses.items()}
            sections = {"model": self._model.trained_state(), "optimizer": optimizer, "losses": losses}
            checkpoint.save_checkpoint(self._run, self._state, sections)
