"""The three stages of training, resumable to the same weights."""

import contextlib
import math
import time
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list
from msgspec.structs import replace

from gift.model import budget, run_folder
from gift.model.example import Example
from gift.model.loading import StageExamples
from gift.model.plots import plot_losses
from gift.model.settings import TRAINING_STAGES, TrainingStage, TrainSettings
from gift.model.training_run import TrainingRun
from gift.model.training_stage import FEWEST_TO_CHOOSE_BY, StageTrainer, record_losses
from gift.runtime.devices import device, half_precision, require_device
from gift.schemas.dataset import Dataset


def train(dataset: Dataset, folder: Path, settings: TrainSettings) -> dict[str, list[float]]:
    """Trains, or goes on with, the run in `folder`. Gives each stage's losses by step."""
    deadline = time.monotonic() + 60 * (settings.max_minutes or math.inf)
    run_folder.check_is_ours(folder)
    require_device()
    accelerator = Accelerator(mixed_precision=mixed_precision(settings), cpu=device() == "cpu")
    folder.mkdir(parents=True, exist_ok=True)
    with run_folder.locked(folder) if accelerator.is_main_process else contextlib.nullcontext():
        run = TrainingRun(dataset, folder, settings, accelerator)
        _plan(run, deadline)
        _train_stages(run, deadline)
        losses: dict[str, list[float]] = {stage: run.losses[stage] for stage in TRAINING_STAGES if stage in run.losses}
        if accelerator.is_main_process:
            plot_losses(losses, run.state.validations, folder / run_folder.LOSSES_PICTURE)
        accelerator.wait_for_everyone()
    return losses


def mixed_precision(settings: TrainSettings) -> str:
    if settings.precision != "auto":
        return settings.precision
    if device() == "cpu":
        return "no"
    return "bf16" if half_precision() == torch.bfloat16 else "fp16"


def _plan(run: TrainingRun, deadline: float) -> None:
    """Says how long it will take. A new run is shortened to its limits, which its checkpoint then keeps."""
    left = _steps_left(run)
    paces = {stage: _pace(run, stage) for stage in left}
    if left and not run.is_resumed and (run.settings.max_steps or run.settings.max_minutes):
        limits = budget.fitted(left, paces, run.settings.max_steps, deadline - time.monotonic())
        run.state = replace(run.state, step_limits=broadcast_object_list([limits])[0])
        run.say(f"{sum(run.state.step_limits.values())} of {sum(left.values())} steps are within the limit.")
        left = _steps_left(run)
    if left:
        stages = ", ".join(f"{count} of {stage}" for stage, count in left.items())
        run.say(f"Steps to go: {stages}. That will take about {budget.seconds_for(left, paces) / 60:.1f} minutes.")


def _steps_left(run: TrainingRun) -> budget.Steps:
    left = {stage: run.steps(stage) for stage in TRAINING_STAGES if stage not in run.state.finished}
    if left:
        left[next(iter(left))] -= run.state.step
    return {stage: count for stage, count in left.items() if count > 0}


def _pace(run: TrainingRun, stage: TrainingStage) -> budget.Pace:
    def run_pass(batch: list[Example]) -> None:
        with run.accelerator.autocast():
            loss = record_losses(run, run.model, batch).mean()
        loss.backward()
        loss.item()  # Waits for a GPU.
        run.model.zero_grad()

    run.model.enter_stage(stage)
    examples = StageExamples(run.model, run.features, run.records[stage], stage)
    return budget.time_pace(examples, run_pass, run.settings, run.accelerator.num_processes)


def _train_stages(run: TrainingRun, deadline: float) -> None:
    for stage in TRAINING_STAGES:
        if stage in run.state.finished:
            continue
        if not run.records[stage]:
            run.say(f"Skipping the {stage} stage: the train split has no records for it.")
        elif run.steps(stage):
            if (count := len(run.held_out[stage])) < FEWEST_TO_CHOOSE_BY:
                run.say(f"The {stage} stage keeps its last step: {count} validation records are too few to choose by.")
            if not StageTrainer(run, stage).train(deadline):
                run.say(f"The time is up. {run.state.unfinished_notice(run.folder)}")
                return
        run.state = replace(run.state, finished=[*run.state.finished, stage], step=0)
        run.save({})
