"""How long training will take, and how many steps of each stage fit a limit."""

import math
import statistics
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from gift.model.example import Example
from gift.model.loading import StageExamples
from gift.model.settings import TrainingStage, TrainSettings
from gift.runtime.spacing import evenly_spaced

_TRIALS = 3
_SHARE_PLANNED = 0.85  # Of a time budget. The rest is for the estimate's error, validation and checkpoints.
Steps = dict[TrainingStage, int]


class Pace(NamedTuple):
    """Seconds for one step's records."""

    passes: float
    features: float  # At most, since records share frames; and in the first epoch only.
    steps_an_epoch: float

    def seconds(self, steps: int) -> float:
        return steps * self.passes + min(steps, self.steps_an_epoch) * self.features


def time_pace(
    examples: StageExamples, run_pass: Callable[[list[Example]], None], settings: TrainSettings, processes: int
) -> Pace:
    """The median of a few batches, as the first also pays for loading."""
    passes, features = [], []
    for first in evenly_spaced(range(len(examples)), _TRIALS):
        batch = [(first + at) % len(examples) for at in range(settings.batch_size)]
        began = time.monotonic()
        examples.prepare(batch)
        loaded, prepared = [examples[at] for at in batch], time.monotonic()
        run_pass(loaded)
        features.append(prepared - began)
        passes.append(time.monotonic() - prepared)
    passes_a_step = settings.accumulation
    steps = len(examples) / (settings.batch_size * passes_a_step * processes)
    return Pace(passes_a_step * statistics.median(passes), passes_a_step * statistics.median(features), steps)


def seconds_for(steps: Steps, paces: Mapping[TrainingStage, Pace]) -> float:
    return sum(paces[stage].seconds(count) for stage, count in steps.items() if count > 0)


def fitted(full: Steps, paces: Mapping[TrainingStage, Pace], max_steps: int | None, seconds_left: float) -> Steps:
    """The most steps within both limits, shared in proportion. There is always one."""
    total = min(sum(full.values()), max_steps or math.inf)
    while total > 1 and seconds_for(_shared(full, total), paces) > _SHARE_PLANNED * seconds_left:
        total = min(total - 1, 0.98 * total)
    return _shared(full, max(1, total))


def _shared(full: Steps, total: float) -> Steps:
    """What rounding leaves over goes to the later stages."""
    steps, before, running = {}, 0, 0
    for stage, count in full.items():
        running += count
        reached = int(total) * running // sum(full.values())
        steps[stage], before = reached - before, reached
    return steps
