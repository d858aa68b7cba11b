"""Pictures of a run: its losses, its ablation, and why it gave an answer."""

import io
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

from gift.model.checkpoint import Validation
from gift.runtime.statistics import Estimate

_INK, _ACCENT = "#7b8794", "#c2410c"
_FEW_STEPS = 30  # Below this, each step gets a dot.


def plot_losses(
    losses: Mapping[str, Sequence[float]], validations: Mapping[Any, Sequence[Validation]], path: Path
) -> None:
    columns = max(1, len(losses))
    figure = Figure(figsize=(4 * columns, 3), layout="constrained")
    (panels,) = figure.subplots(1, columns, squeeze=False)
    for axes, (stage, values) in zip(panels, losses.items(), strict=False):
        axes.plot(range(1, len(values) + 1), values, color=_ACCENT, marker="." if len(values) < _FEW_STEPS else None)
        if checks := validations.get(stage):
            axes.plot([own.step for own in checks], [own.loss for own in checks], "o-", color=_INK, label="validation")
            axes.legend()
        axes.set(title=stage, xlabel="step", ylabel="loss")
    figure.savefig(path)


def plot_ablation(scores: Mapping[str, Mapping[str, Estimate]], chance: float | None, path: Path) -> None:
    figure = Figure(figsize=(7, 0.8 + 0.33 * sum(len(table) + 2 for table in scores.values())), layout="constrained")
    panels = figure.subplots(len(scores), squeeze=False, sharex=True, height_ratios=[len(t) for t in scores.values()])
    for (axes,), (metric, table) in zip(panels, scores.items(), strict=True):
        reach = [[max(0, e.value - e.low) for e in table.values()], [max(0, e.high - e.value) for e in table.values()]]
        colours = [_ACCENT if name == "all" else _INK for name in table]
        axes.barh(list(table), [estimate.value for estimate in table.values()], xerr=reach, color=colours)
        axes.set(title=f"{metric}, with 95% intervals", xlim=(0, 1))
        axes.invert_yaxis()
        if chance and metric == "multiple choice":
            axes.axvline(chance, color="black", linestyle=":")
    figure.savefig(path)


def plot_answer(
    question: str, answer: str, times: Sequence[float], scores: Sequence[float], chosen: Mapping[int, bytes], path: Path
) -> None:
    """`chosen` has the JPEG of each kept frame, by its index."""
    figure = Figure(figsize=(13, 5.5), layout="constrained")
    lines = [*textwrap.wrap(f"Q: {question}", 150, max_lines=2), *textwrap.wrap(f"A: {answer}", 150, max_lines=4)]
    figure.suptitle("\n".join(lines), x=0.01, ha="left", fontsize=11, parse_math=False, usetex=False)
    grid = figure.add_gridspec(2, len(chosen))
    for column, (at, jpeg) in enumerate(chosen.items()):
        axes = figure.add_subplot(grid[0, column])
        axes.imshow(Image.open(io.BytesIO(jpeg)))
        axes.set_title(f"{times[at]:.2f} s", fontsize=10)
        axes.axis("off")
    curve = figure.add_subplot(grid[1, :])
    curve.plot(times, scores, color=_INK, marker=".")
    curve.scatter([times[at] for at in chosen], [scores[at] for at in chosen], color=_ACCENT, s=60, zorder=3)
    curve.set(xlabel="seconds", ylabel="relevance", ylim=(-0.05, 1.05))
    with warnings.catch_warnings(action="ignore"):  # The default font lacks some scripts.
        figure.savefig(path)
