"""A run's one checkpoint file: trained weights, optimiser state, losses, settings and the dataset's checksum."""

import os
from pathlib import Path

import msgspec
import torch
from msgspec import Struct
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from gift.model.settings import TRAINING_STAGES, TrainingStage, TrainSettings
from gift.runtime.errors import GiftError

FILE = "checkpoint.safetensors"
PARTIAL_FILE = f"{FILE}.partial"
FORMAT_VERSION = 2


class Validation(Struct, frozen=True):
    step: int
    loss: float


class RunState(Struct, frozen=True, kw_only=True):
    """`finished` names the stages that are done; `step` counts within the one that follows them.

    Format 1 has none of the fields after `step`.
    """

    format_version: int = FORMAT_VERSION
    settings: TrainSettings
    dataset_checksum: str
    frame_encoder: str
    processes: int = 1
    finished: list[TrainingStage] = []
    step: int = 0
    backbone_revision: str | None = None
    step_limits: dict[TrainingStage, int] = {}  # Where max_steps or max_minutes shortens the stages.
    validations: dict[TrainingStage, list[Validation]] = {}
    left_out: dict[TrainingStage, dict[str, int]] = {}  # Records, by cause.

    def unfinished_notice(self, run: Path) -> str | None:
        stage = next((stage for stage in TRAINING_STAGES if stage not in self.finished), None)
        advice = "Run its `gift train` command again to finish it."
        return stage and f"{run} is unfinished: it stopped at step {self.step} of its {stage} stage. {advice}"


def save_checkpoint(run: Path, state: RunState, sections: dict[str, dict[str, Tensor]]) -> None:
    tensors = {
        f"{section}/{name}": value.detach().cpu().contiguous()
        for section, own in sections.items()
        for name, value in own.items()
    }
    partial = run / PARTIAL_FILE
    try:
        save_file(tensors, partial, {"gift": msgspec.json.encode(state).decode()})
        with partial.open("rb") as file:
            os.fsync(file.fileno())
        partial.replace(run / FILE)
    except (OSError, SafetensorError) as error:
        raise GiftError(f"Could not write {partial}: {error}. The last checkpoint is untouched.") from error


def read_state(run: Path) -> RunState:
    try:
        with safe_open(run / FILE, "pt") as file:
            stored = file.metadata()["gift"]
        if (version := msgspec.json.decode(stored)["format_version"]) > FORMAT_VERSION:
            raise GiftError(f"{run} is in format {version}; this gift reads {FORMAT_VERSION}. Upgrade gift.")
        return msgspec.json.decode(stored, type=RunState)
    except FileNotFoundError as error:
        raise GiftError(f"{run} has no {FILE}. `gift train DIR --to {run}` makes one.") from error
    except (OSError, SafetensorError, TypeError, KeyError, msgspec.MsgspecError) as error:
        raise GiftError(f"{run / FILE} is not a whole gift checkpoint: {error}") from error


def read_section(run: Path, section: str) -> dict[str, Tensor]:
    with safe_open(run / FILE, "pt") as file:
        names = [name for name in list(file.keys()) if name.startswith(f"{section}/")]
        return {name.removeprefix(f"{section}/"): file.get_tensor(name).clone() for name in names}


@torch.no_grad()
def restore(targets: dict[str, Tensor], run: Path) -> None:
    stored = read_section(run, "model")
    for name, target in targets.items():
        if name not in stored or stored[name].shape != target.shape:
            raise GiftError(f"{run / FILE} does not fit its backbone at {name}. Has the backbone changed?")
        target.copy_(stored[name])
