"""Scores replies, and sums them up by condition, task and modality, with intervals grouped by source."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from gift.learning.cases import ALL, CONDITIONS, SCORED_FRAMES, UNIFORM_FRAMES, Case, Reply
from gift.runtime.statistics import Estimate, mean_of
from gift.runtime.text import plain_words
from gift.schemas.ids import source_of
from gift.schemas.prompt import letter_of
from gift.schemas.types import Record

MULTIPLE_CHOICE = "multiple choice"
# A score in [0, 1] for an open answer, or None where the metric has none for it.
Metric = Callable[[Record, str], float | None]
Table = dict[str, dict[str, Estimate]]  # By metric, then condition.
_LETTER = re.compile(r"^\W*([A-Z])(?:\W*$|[.):*])|(?i:answer|option)(?: is)?\W+([A-Z])\b(?! [a-z])")


class Scored(Struct, frozen=True):
    """One reply. `modality` is what its record says that it needs."""

    id: str
    source: str
    task: str
    modality: str
    condition: str
    answer: str
    options: int
    scores: dict[str, float]


class Evaluation(Struct, frozen=True):
    """`scores` and `gains` are by metric, then condition. `gains` is `all` minus that condition, record by record.

    `by_task` and `by_modality` have such scores for each group. `failures` are the cases with no reply, or no verdict.
    """

    scores: Table
    gains: Table
    chance: float | None
    answers: list[dict[str, str]]
    by_task: dict[str, Table] = {}
    by_modality: dict[str, Table] = {}
    failures: list[dict[str, str]] = []
    notices: list[str] = []
    folder: str = ""


def chosen_option(answer: str, options: Sequence[str]) -> int | None:
    """By its text or its letter. None where the answer settles on no one option."""
    said, texts = " ".join(plain_words(answer)), [" ".join(plain_words(option)) for option in options]
    if answer in options:
        return options.index(answer)
    letters = [letter_of(at) for at in range(len(options))]
    if (match := _LETTER.search(answer)) and (letter := match[1] or match[2]) in letters:
        return letters.index(letter)
    if said in texts or said.upper() in letters:
        return texts.index(said) if said in texts else letters.index(said.upper())
    named = [at for at, text in enumerate(texts) if text and f" {text} " in f" {said} "]
    return named[0] if len(named) == 1 else None


def scored(case: Case, reply: Reply, metrics: Mapping[str, Metric]) -> Scored:
    record, answer = case.record, reply.answer or ""
    if record.options:
        chosen = chosen_option(answer, record.options)
        scores = {MULTIPLE_CHOICE: float(chosen is not None and chosen == record.answer_index)}
    else:
        scores = {name: score for name, metric in metrics.items() if (score := metric(record, answer)) is not None}
    if record.target_frames and reply.frames and case.condition in (ALL, UNIFORM_FRAMES, SCORED_FRAMES):
        scores["frames on target"] = len(set(reply.frames) & set(record.target_frames)) / len(reply.frames)
    source, modality = source_of(record.clip_id), " and ".join(sorted(record.modalities))
    return Scored(record.id, source, record.task, modality, case.condition, answer, len(record.options or ()), scores)


def summarised(rows: Sequence[Scored]) -> Evaluation:
    chances = list({row.id: 1 / row.options for row in rows if row.options}.values())
    return Evaluation(
        scores=means(rows),
        gains=gains(rows),
        chance=sum(chances) / len(chances) if chances else None,
        answers=[{"id": row.id, "condition": row.condition, "answer": row.answer} for row in rows],
        by_task=_by_group(rows, lambda row: row.task),
        by_modality=_by_group(rows, lambda row: row.modality),
    )


def means(rows: Sequence[Scored]) -> Table:
    return _table(rows, lambda row, metric: row.scores[metric])


def gains(rows: Sequence[Scored]) -> Table:
    with_all = {row.id: row.scores for row in rows if row.condition == ALL}

    def gain(row: Scored, metric: str) -> float | None:
        best = with_all.get(row.id, {}).get(metric)
        return None if best is None or row.condition == ALL else best - row.scores[metric]

    return _table(rows, gain)


def _by_group(rows: Sequence[Scored], group_of: Callable[[Scored], str]) -> dict[str, Table]:
    return {group: means([row for row in rows if group_of(row) == group]) for group in sorted(set(map(group_of, rows)))}


def _table(rows: Sequence[Scored], value_of: Callable[[Scored, str], float | None]) -> Table:
    cells = defaultdict[tuple[str, str], list[tuple[float, str]]](list)
    table: Table = {metric: {} for row in rows for metric in row.scores}
    for row in rows:
        for metric in row.scores:
            if (value := value_of(row, metric)) is not None:
                cells[metric, row.condition].append((value, row.source))
    order = {condition: at for at, condition in enumerate(CONDITIONS)}
    for metric, condition in sorted(cells, key=lambda key: order.get(key[1], len(order))):
        values, sources = zip(*cells[metric, condition], strict=True)
        table[metric][condition] = mean_of(values, sources)
    return table
