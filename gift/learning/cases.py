"""The ablation: the same held-out questions with more and more of their clip, and with the wrong one."""

import heapq
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gift.runtime.errors import GiftError
from gift.runtime.hashing import fraction
from gift.schemas.dataset import Dataset
from gift.schemas.ids import source_of
from gift.schemas.types import Record

QUESTION_ALONE, SUBTITLES, AUDIO, VIDEO, ALL = "question alone", "subtitles", "audio", "video", "all"
VIDEO_SWAPPED, OTHER_CLIP = "all, video swapped", "another clip's inputs"
UNIFORM_FRAMES, SCORED_FRAMES = "all, uniform frames", "all, the score stage's frames"
FOR_ANY_MODEL = (QUESTION_ALONE, SUBTITLES, AUDIO, VIDEO, ALL, VIDEO_SWAPPED, OTHER_CLIP)
CONDITIONS = (*FOR_ANY_MODEL, UNIFORM_FRAMES, SCORED_FRAMES)


class Case(NamedTuple):
    """A record's question, with the records whose pictures, sound and subtitles come with it."""

    record: Record
    condition: str
    seen: Record | None
    heard: Record | None
    read: Record | None


class Reply(NamedTuple):
    """Either `answer`, or the `failure` that there is none for. `frames` are known only of a run."""

    answer: str | None
    failure: str | None = None
    frames: Sequence[int] = ()


def held_out(dataset: Dataset, kind: str, split: str, choices: int, open_answers: int) -> list[Record]:
    """A fixed random sample, in which twins stay together."""

    def sample(count: int, is_choice: bool) -> list[Record]:
        records = dataset.records(None if kind == "all" else kind, split)
        alike = (record for record in records if bool(record.options) == is_choice)
        return heapq.nsmallest(count, alike, key=lambda record: fraction(record.twin_group or record.id))

    if records := sample(choices, True) + sample(open_answers, False):
        return records
    form = "" if choices and open_answers else "multiple-choice " if choices else "open "
    problem = f"The {split} split of {dataset.location} has no {form}{kind} records."
    raise GiftError(f"{problem} Choose another --split or --kind.")


def cases_of(dataset: Dataset, records: Sequence[Record], conditions: Collection[str]) -> list[Case]:
    """The wrong clip is drawn from the other sources. A twin's would be wrong by design, and flatter the gain."""
    clips = dataset.rows(dataset.shards("clips", records[0].split), ["clip_id", "media"])
    media = {row["clip_id"]: row["media"] for row in clips}
    cases = []
    for own in records:
        others = [other for other in records if source_of(other.clip_id) != source_of(own.clip_id)]
        others = [other for other in others if media[other.clip_id] == media[own.clip_id]]
        other = min(others, key=lambda other: fraction(own.id, other.id), default=None)
        given: dict[str, tuple[Record | None, Record | None, Record | None]] = {
            QUESTION_ALONE: (None, None, None),
            SUBTITLES: (None, None, own),
            AUDIO: (None, own, None),
            VIDEO: (own, None, None),
            ALL: (own, own, own),
        }
        if other and media[own.clip_id] != "audio":
            given[VIDEO_SWAPPED] = (other, own, own)
        if other:
            given[OTHER_CLIP] = (other, other, other)
        if media[own.clip_id] == "video":
            given[UNIFORM_FRAMES] = given[ALL]
            if own.relevance and not own.composite:
                given[SCORED_FRAMES] = given[ALL]
        cases += [Case(own, name, *inputs) for name, inputs in given.items() if name in conditions]
    return cases
