"""Train VEGAS, evaluate it, and ask it."""

import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gift.model.settings import PRESETS
from gift.review.standing import Standing
from gift.runtime.errors import UsageError
from gift.schemas.dataset import Dataset
from gift.settings import resolve

if TYPE_CHECKING:
    from gift.learning.asking import Answer
    from gift.model.evaluation import Evaluation

Location = str | os.PathLike[str]


def train(
    dataset: Location,
    run: Location,
    *,
    preset: str = "tiny",
    config: Location | None = None,
    settings: Mapping[str, Any] | None = None,
) -> dict[str, list[float]]:
    """Trains into the local folder `run`, or goes on where it stopped. Gives each stage's losses by step."""
    if preset not in PRESETS:
        raise UsageError(f"There is no preset {preset!r}; the presets are {', '.join(PRESETS)}.")
    if "://" in os.fspath(run):
        raise UsageError(f"A run needs a local folder, not {run}. Copy it to a bucket afterwards.")
    resolved, opened = resolve(PRESETS[preset], config, settings), Dataset(dataset)
    _warn_of_pending_decisions(opened)
    from gift.model import training

    return training.train(opened, Path(run), resolved)


def _warn_of_pending_decisions(dataset: Dataset) -> None:
    if pending := Standing(dataset).pending:
        print(
            f"Warning: review decisions on {len(pending)} records are not in the shards yet, so they are not used. "
            f"To apply them: gift shard --out {shlex.quote(dataset.location)}",
            file=sys.stderr,
        )


def evaluate(
    run: Location,
    dataset: Location,
    *,
    split: str = "test",
    kind: str = "joint",
    choices: int = 500,
    open_answers: int = 30,
    judge_url: str | None = None,
    judge_model: str | None = None,
) -> "Evaluation":
    """The modality ablation on at most `choices` multiple-choice and `open_answers` open records."""
    if bool(judge_url) != bool(judge_model):
        raise UsageError("A judge needs both its URL and its model's name.")
    opened = Dataset(dataset)
    _warn_of_pending_decisions(opened)
    from gift.learning.evaluating import evaluate_run, llm_judge

    judge = llm_judge(judge_url, judge_model) if judge_url and judge_model else None
    return evaluate_run(
        Path(run), opened, kind=kind, split=split, choices=choices, open_answers=open_answers, judge=judge
    )


def ask(run: Location, video: Location, question: str, *, picture: Location | None = None) -> "Answer":
    """The answer, the chosen frames and the relevance curve; `picture` is a PNG file to draw them in."""
    if not question.strip():
        raise UsageError("The question is empty.")
    if picture and os.path.exists(picture) and os.path.exists(video) and os.path.samefile(picture, video):
        raise UsageError(f"The picture would be drawn over {video}, which is what you asked about. Name another file.")
    from gift.learning.asking import ask_run
    from gift.runtime import storage

    return ask_run(Path(run), storage.absolute(video), question, Path(picture) if picture else None)
