"""One stage's steps, with its validation. It ends on the weights that validated best."""

import contextlib
import math
import os
import time

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from gift.model import checkpoint, run_folder
from gift.model.example import Example
from gift.model.loading import StageExamples
from gift.model.optimising import learning_rate, optimizer_tensors, restore_optimizer
from gift.model.settings import TrainingStage
from gift.model.training_run import TrainingRun
from gift.runtime.errors import GiftError
from gift.runtime.hashing import digest

_MOST_GRADIENT_NORM = 1.0
FEWEST_TO_CHOOSE_BY = 10  # Validation records. Among fewer, the best checkpoint is a matter of chance.


def record_losses(run: TrainingRun, model: torch.nn.Module, batch: list[Example]) -> Tensor:
    answers, targets = model(batch)
    return answers + run.settings.target_weight * targets


class StageTrainer:
    def __init__(self, run: TrainingRun, stage: TrainingStage) -> None:
        self._run, self._stage, self._steps = run, stage, run.steps(stage)
        self._settings, self._accelerator = run.settings, run.accelerator
        self._parameters = run.model.enter_stage(stage)
        self._adam = torch.optim.AdamW(self._parameters, self._settings.plan(stage).learning_rate, weight_decay=0.0)
        self._model, self._optimizer = self._accelerator.prepare(run.model, self._adam)
        self._held_out = StageExamples(run.model, run.features, run.held_out[stage], stage)
        if run.state.step:
            restore_optimizer(self._adam, self._accelerator.scaler, checkpoint.read_section(run.folder, "optimizer"))

    def train(self, deadline: float) -> bool:
        """False if the time ran out first."""
        run, settings, stage, first = self._run, self._settings, self._stage, self._run.state.step
        batches = StageExamples(run.model, run.features, run.records[stage], stage).batches(self._order(first))
        is_main = self._accelerator.is_main_process
        board = SummaryWriter(run.folder / run_folder.TENSORBOARD / stage, purge_step=first) if is_main else None
        shown = {"initial": first, "total": self._steps, "mininterval": 0.2 if os.isatty(2) else 30}
        with board or contextlib.nullcontext(), tqdm(desc=stage, disable=not is_main, **shown) as bar:
            for step in range(first, self._steps):
                losses = {"loss": self._step(step, [next(batches) for _ in range(settings.accumulation)])}
                is_last = step + 1 == self._steps
                if len(self._held_out) and (is_last or (step + 1) % settings.validation_steps == 0):
                    losses["validation"] = self._validate()
                bar.set_postfix(losses, refresh=False)
                bar.update()
                if board:
                    for name, loss in losses.items():
                        board.add_scalar(name, loss, step)
                is_late = self._summed(float(time.monotonic() > deadline)) > 0
                if not is_last and (is_late or (step + 1) % settings.checkpoint_steps == 0):
                    run.save(optimizer_tensors(self._adam, self._accelerator.scaler))
                    if is_late:
                        return False
        self._end_on_the_best()
        return True

    def _step(self, step: int, batches: list[list[Example]]) -> float:
        run, stage, accelerator = self._run, self._stage, self._accelerator
        # Each step has its own seed, so a resumed run draws the same noise without any saved generator.
        torch.manual_seed(int(digest(self._settings.seed, stage, step, accelerator.process_index, length=8), 16))
        self._adam.param_groups[0]["lr"] = learning_rate(self._settings.plan(stage), step, self._steps)
        total = 0.0
        for batch in batches:
            with accelerator.no_sync(self._model) if batch is not batches[-1] else contextlib.nullcontext():
                share = record_losses(run, self._model, batch).mean() / len(batches)
                accelerator.backward(share)
            total += share.item()
        loss = self._summed(total) / accelerator.num_processes
        if not math.isfinite(loss):
            raise GiftError(f"The loss became {loss} at step {step} of {stage}. Lower {stage}.learning_rate.")
        accelerator.clip_grad_norm_(self._parameters, _MOST_GRADIENT_NORM)
        self._optimizer.step()
        self._optimizer.zero_grad()
        run.losses.setdefault(stage, []).append(loss)
        run.state = replace(run.state, step=step + 1)
        return loss

    @torch.no_grad()
    def _validate(self) -> float:
        run, accelerator, size = self._run, self._accelerator, self._settings.batch_size
        own = range(accelerator.process_index, len(self._held_out), accelerator.num_processes)
        run.model.eval()
        batches = self._held_out.batches([own[at : at + size] for at in range(0, len(own), size)])
        total = sum(float(record_losses(run, run.model, batch).sum()) for batch in batches)
        run.model.enter_stage(self._stage)
        loss, earlier = self._summed(total) / len(self._held_out), run.state.validations.get(self._stage, [])
        if len(self._held_out) >= FEWEST_TO_CHOOSE_BY and all(loss < other.loss for other in earlier):
            run.best = {name: value.detach().cpu().clone() for name, value in run.model.trained_state().items()}
        validations = [*earlier, checkpoint.Validation(run.state.step, loss)]
        run.state = replace(run.state, validations=run.state.validations | {self._stage: validations})
        return loss

    def _end_on_the_best(self) -> None:
        run = self._run
        if run.best:
            run.model.load_state_dict(run.best, strict=False)
            best = min(run.state.validations[self._stage], key=lambda own: own.loss)
            run.say(f"The {self._stage} stage keeps step {best.step}, with a validation loss of {best.loss:.3f}.")
        run.best = {}
        self._accelerator.unwrap_model(self._model, keep_fp32_wrapper=False)
        self._accelerator.free_memory()

    def _order(self, first: int) -> list[list[int]]:
        """This process's batches, from step `first` on."""
        settings, accelerator, count = self._settings, self._accelerator, len(self._run.records[self._stage])
        random = np.random.default_rng(int(digest(settings.seed, self._stage, length=8), 16))
        length = self._steps * self._run.records_a_step
        order = np.concatenate([random.permutation(count) for _ in range(math.ceil(length / count))])[:length]
        order = order.reshape(self._steps, settings.accumulation, accelerator.num_processes, settings.batch_size)
        return order[first:, :, accelerator.process_index].reshape(-1, settings.batch_size).tolist()

    def _summed(self, value: float) -> float:
        """Over the processes."""
        return float(self._accelerator.gather(torch.tensor([float(value)], device=self._accelerator.device)).sum())
