"""The paper's ablation: the same held-out questions with more and more of the clip, and with the wrong video."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace
from tqdm import tqdm

from gift.model.example import Example
from gift.model.features import Features
from gift.model.vegas import Vegas
from gift.runtime.errors import GiftError
from gift.runtime.hashing import fraction
from gift.runtime.statistics import Estimate, mean_of
from gift.runtime.text import plain_words
from gift.schemas.dataset import Dataset
from gift.schemas.ids import source_of
from gift.schemas.types import Record

# (question, reference, answer) -> a score in [0, 1]
Metric = Callable[[str, str, str], float]
_EVERYTHING = ["video", "image", "audio", "text"]
CONDITIONS = {
    "question alone": [],
    "subtitles": ["text"],
    "audio": ["audio"],
    "video": ["video", "image"],
    "all": _EVERYTHING,
    "all, video swapped": _EVERYTHING,
    "all, uniform frames": _EVERYTHING,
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
            if (example := _example(features, record, condition, records)) is None:
                continue
            model.choosing = "uniform" if condition == "all, uniform frames" else "learned"
            if record.options:
                chosen = model.choose(example, record.options)
                answer, scores = record.options[chosen], {"multiple choice": float(chosen == record.answer_index)}
            else:
                answer = model.answer(example)[0]
                scores = {name: metric(record.instruction, record.response, answer) for name, metric in metrics.items()}
            if record.target_frames and condition in ("all", "all, uniform frames"):
                frames = model.prompt(example).frames
                scores["frames on target"] = len(set(frames) & set(record.target_frames)) / len(frames)
            for name, score in scores.items():
                values[name][condition][record.id] = score
            answers.append({"id": record.id, "condition": condition, "answer": answer})
    model.choosing = "learned"
    sources = {record.id: source_of(record.clip_id) for record in records}

    def estimate(by_record: dict[str, float]) -> Estimate:
        return mean_of(list(by_record.values()), [sources[name] for name in by_record])

    chances = [1 / len(record.options) for record in records if record.options]
    return Evaluation(
        scores={metric: {name: estimate(own) for name, own in table.items()} for metric, table in values.items()},
        gains={
            metric: {
                name: estimate({r: table["all"][r] - own[r] for r in own})
                for name, own in table.items()
                if name != "all"
            }
            for metric, table in values.items()
        },
        chance=sum(chances) / len(chances) if chances else None,
        answers=answers,
    )


def _example(features: Features, record: Record, condition: str, records: Sequence[Record]) -> Example | None:
    example = features.example(replace(record, modalities=CONDITIONS[condition]), is_training=False)
    if condition != "all, video swapped":
        return example
    others = [other for other in records if source_of(other.clip_id) != source_of(record.clip_id)]
    others.sort(key=lambda other: fraction(record.id, other.id))
    swapped = next(
        (pictures for other in others if (pictures := features.pictures(other.clip_id, other.composite))), None
    )
    return example._replace(pictures=swapped) if swapped and example.pictures else None
