"""Train VEGAS, evaluate it, and ask it."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gift.model.settings import PRESETS
from gift.review.corrected import CorrectedDataset
from gift.review.standing import Standing
from gift.runtime.errors import UsageError
from gift.schemas.dataset import Dataset
from gift.settings import resolve

if TYPE_CHECKING:
    from gift.learning.asking import Answer
    from gift.learning.scores import Evaluation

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
    from gift.model import checkpoint, training

    if (Path(run) / checkpoint.FILE).exists() and (begun := checkpoint.read_state(Path(run))).format_version == 1:
        resolved = resolve(begun.settings, config, settings)  # It was begun with that release's presets.
    return training.train(opened, Path(run), resolved)


def _warn_of_pending_decisions(dataset: Dataset) -> None:
    if pending := {*Standing(dataset).pending, *CorrectedDataset(dataset).outdated_records()}:
        print(
            f"Warning: decisions or corrections on {len(pending)} records are not in the shards yet, so are not used. "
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
    model: str | None = None,
    with_sound: bool = False,
    to: Location | None = None,
) -> "Evaluation":
    """The modality ablation on at most `choices` multiple-choice and `open_answers` open records.

    `run` is a run's folder, a file of answers, or the URL of an endpoint that serves `model`.
    """
    is_endpoint = os.fspath(run).startswith(("http://", "https://"))
    if bool(judge_url) != bool(judge_model):
        raise UsageError("A judge needs both its URL and its model's name.")
    if is_endpoint != bool(model):
        raise UsageError("An endpoint needs both its URL, in place of the run, and its model's name.")
    opened = Dataset(dataset)
    _warn_of_pending_decisions(opened)
    from gift.learning import evaluating
    from gift.learning.cases import held_out
    from gift.learning.endpoint_answers import EndpointAnswers
    from gift.learning.file_answers import read_answers
    from gift.learning.judge import llm_judge

    judge = llm_judge(judge_url, judge_model) if judge_url and judge_model else None
    if model:
        folder = Path(to or Path("evaluations", re.sub(r"[^\w-]+", "-", model)))
        records = held_out(opened, kind, split, choices, open_answers)
        endpoint = EndpointAnswers(os.fspath(run), model, folder)
        answered = evaluating.answered_by_endpoint(endpoint, opened, records, with_sound=with_sound)
    elif Path(run).is_file() or (Path(run).suffix and not Path(run).is_dir()):
        folder = Path(to or Path(run).with_name(f"{Path(run).stem}-evaluation"))
        answered = evaluating.Answered(*read_answers(Path(run), opened))
    else:
        folder = Path(to or run)
        answered = evaluating.answered_by_run(Path(run), opened, held_out(opened, kind, split, choices, open_answers))
    return evaluating.evaluation_of(answered, opened, judge, folder)


def prepare_answers(
    file: Location, dataset: Location, *, split: str, kind: str, choices: int, open_answers: int
) -> int:
    """Writes the ablation's cases for any model to answer, and gives their number."""
    from gift.learning.case_media import CaseMedia
    from gift.learning.cases import FOR_ANY_MODEL, cases_of, held_out
    from gift.learning.file_answers import write_cases

    opened = Dataset(dataset)
    cases = cases_of(opened, held_out(opened, kind, split, choices, open_answers), FOR_ANY_MODEL)
    write_cases(Path(file), cases, CaseMedia(opened, with_sound=True))
    return len(cases)


def ask(run: Location, video: Location, question: str, *, picture: Location | None = None) -> "Answer":
    """The answer, its checked steps, its frames and the relevance curve; `picture` is a PNG file to draw them in."""
    if not question.strip():
        raise UsageError("The question is empty.")
    if picture and os.path.exists(picture) and os.path.exists(video) and os.path.samefile(picture, video):
        raise UsageError(f"The picture would be drawn over {video}, which is what you asked about. Name another file.")
    from gift.learning.asking import ask_run
    from gift.runtime import storage

    return ask_run(Path(run), storage.absolute(video), question, Path(picture) if picture else None)
