"""The paper's ablation: the same held-out questions with more and more of the clip, and with the wrong video."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace
from tqdm import tqdm

from gift.model.decoding import choose_option, generate_answer
from gift.model.example import Example
from gift.model.features import Features
from gift.model.questions import record_example
from gift.model.vegas import FrameChoice, Vegas
from gift.runtime.errors import GiftError
from gift.runtime.hashing import fraction
from gift.runtime.statistics import Estimate, mean_of
from gift.runtime.text import plain_words
from gift.schemas.dataset import Dataset
from gift.schemas.ids import source_of
from gift.schemas.types import Record

# (question, reference, answer) -> a score in [0, 1], or None where a judge gave no verdict
Metric = Callable[[str, str, str], float | None]
_Table = Mapping[str, Mapping[str, float]]  # Scores by condition, then by record.
_ALL, _SWAPPED, _UNIFORM = "all", "all, video swapped", "all, uniform frames"
_EVERYTHING = ["video", "image", "audio", "text"]
CONDITIONS = {
    "question alone": [],
    "subtitles": ["text"],
    "audio": ["audio"],
    "video": ["video", "image"],
    _ALL: _EVERYTHING,
    _SWAPPED: _EVERYTHING,
    _UNIFORM: _EVERYTHING,
}


class Evaluation(Struct, frozen=True):
    """Both tables are by metric, then condition. `gains` is `all` minus that condition, paired record by record."""

    scores: dict[str, dict[str, Estimate]]
    gains: dict[str, dict[str, Estimate]]
    chance: float | None
    answers: list[dict[str, str]]


def word_overlap(question: str, reference: str, answer: str) -> float:
    """F1 over words. It rewards wording, so it only ever stands beside the other metrics."""
    wanted, given = Counter(plain_words(reference)), Counter(plain_words(answer))
    return 2 * (wanted & given).total() / max(1, wanted.total() + given.total())


def held_out(dataset: Dataset, kind: str, split: str, choices: int, open_answers: int) -> list[Record]:
    """A fixed random sample, in which twins stay together."""

    def sample(count: int, is_choice: bool) -> list[Record]:
        records = (record for record in dataset.records(kind, split) if bool(record.options) == is_choice)
        return heapq.nsmallest(count, records, key=lambda record: fraction(record.twin_group or record.id))

    if records := sample(choices, True) + sample(open_answers, False):
        return records
    raise GiftError(f"The {split} split of {dataset.location} has no {kind} records. Choose another --split or --kind.")


def evaluate(model: Vegas, features: Features, records: Sequence[Record], metrics: Mapping[str, Metric]) -> Evaluation:
    values: defaultdict[str, defaultdict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    answers = []
    for record in tqdm(records, "evaluating", leave=False, disable=None):
        for condition in CONDITIONS:
            example = _example(features, record, condition, records)
            if example is None:
                continue
            model.frame_choice = FrameChoice.UNIFORM if condition == _UNIFORM else FrameChoice.LEARNED
            answer, scores = _scored_answer(model, record, example, metrics)
            if record.target_frames and condition in (_ALL, _UNIFORM):
                frames = model.prompt(example).frames
                scores["frames on target"] = len(set(frames) & set(record.target_frames)) / len(frames)
            for metric, score in scores.items():
                values[metric][condition][record.id] = score
            answers.append({"id": record.id, "condition": condition, "answer": answer})
    model.frame_choice = FrameChoice.LEARNED
    sources = {record.id: source_of(record.clip_id) for record in records}
    chances = [1 / len(record.options) for record in records if record.options]
    return Evaluation(
        scores={metric: _means(table, sources) for metric, table in values.items()},
        gains={metric: _means(_gains(table), sources) for metric, table in values.items()},
        chance=sum(chances) / len(chances) if chances else None,
        answers=answers,
    )


def _scored_answer(
    model: Vegas, record: Record, example: Example, metrics: Mapping[str, Metric]
) -> tuple[str, dict[str, float]]:
    if record.options:
        chosen = choose_option(model, example, record.options)
        return record.options[chosen], {"multiple choice": float(chosen == record.answer_index)}
    answer, _ = generate_answer(model, example)
    scores = {name: metric(record.instruction, record.response, answer) for name, metric in metrics.items()}
    return answer, {name: score for name, score in scores.items() if score is not None}


def _gains(table: _Table) -> _Table:
    best = table.get(_ALL, {})
    gains = {
        condition: {record_id: best[record_id] - score for record_id, score in scores.items() if record_id in best}
        for condition, scores in table.items()
        if condition != _ALL
    }
    return {condition: own for condition, own in gains.items() if own}


def _means(table: _Table, sources: Mapping[str, str]) -> dict[str, Estimate]:
    return {
        condition: mean_of(list(scores.values()), [sources[record_id] for record_id in scores])
        for condition, scores in table.items()
    }


def _example(features: Features, record: Record, condition: str, records: Sequence[Record]) -> Example | None:
    example = record_example(features, replace(record, modalities=CONDITIONS[condition]), is_training=False)
    if condition != _SWAPPED:
        return example
    others = [other for other in records if source_of(other.clip_id) != source_of(record.clip_id)]
    others.sort(key=lambda other: fraction(record.id, other.id))
    for other in others:
        if example.pictures and (swapped := features.pictures(other.clip_id, other.composite)):
            return example._replace(pictures=swapped)
    return None
