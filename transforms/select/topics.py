"""Which records are weighed against each other: those of one topic, a bounded bucket at a time."""

import enum
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from gift.runtime.hashing import fraction
from gift.schemas.tasks import Task
from gift.schemas.types import Record
from gift.transforms.elements import ClipRef, Verified
from gift.transforms.select import trait_twins
from gift.transforms.select.choosing import Candidate, Chosen
from gift.transforms.select.composites import compose
from gift.transforms.select.label_caps import cap_labels, rebalance
from gift.transforms.select.twins import group_twins, pair_twins
from gift.transforms.settings import SelectSettings

_BUCKET_SIZE = 2000


class Contest(enum.StrEnum):
    COMPOSITE = "composite"
    TWINS = "twins"
    CLIP_TWINS = "clip twins"
    TRAIT_TWINS = "trait twins"
    LABEL_CAP = "label cap"
    BLIND = "blind"


class Entrant(NamedTuple):
    contest: Contest
    candidate: Candidate


def entrants(
    ref: ClipRef, verified: Verified, withdrawn: Collection[str], settings: SelectSettings
) -> Iterator[tuple[str, Entrant]]:
    """By topic. No topic spans two splits."""
    for record, twin_key in zip(verified.kept, verified.twin_keys, strict=True):
        if record.task == Task.DESCRIPTIVE:
            if not _frame_count(record):
                continue
            contest, subject = Contest.COMPOSITE, ""
        elif record.id in withdrawn:
            continue
        elif twin_key:
            contest = Contest.CLIP_TWINS if twin_key.startswith(ref.clip_id) else Contest.TWINS
            subject = twin_key
        elif record.kind == "joint" and record.label and settings.max_answer_share < 1:
            contest, subject = Contest.BLIND, record.task
        elif record.kind == "traits" and record.label and record.task in trait_twins.TASKS:
            contest, subject = Contest.TRAIT_TWINS, record.task
        elif record.kind == "traits" and record.label and settings.max_label_share < 1:
            contest, subject = Contest.LABEL_CAP, record.task
        else:
            continue
        candidate = Candidate(record.id, ref.clip_id, ref.source_id, record.label, record.answer, _frame_count(record))
        yield f"{contest} {ref.split} {subject}", Entrant(contest, candidate)


def into_buckets(group: tuple[str, Iterable[Entrant]]) -> Iterator[tuple[str, Entrant]]:
    """Streams the topic twice, and holds none of it. Records change buckets only when their topic doubles."""
    topic, members = group
    size = sum(1 for _ in members)
    buckets = 1
    while buckets * _BUCKET_SIZE < size:
        buckets *= 2
    for member in members:
        yield f"{topic} {int(fraction('bucket', member.candidate.record_id) * buckets)}", member


def choose(bucket: tuple[str, Iterable[Entrant]], settings: SelectSettings) -> Chosen:
    members = list(bucket[1])
    candidates = [member.candidate for member in members]
    match members[0].contest:
        case Contest.COMPOSITE:
            return compose(candidates)
        case Contest.TWINS:
            return pair_twins(candidates, settings.max_options)
        case Contest.CLIP_TWINS:
            return group_twins(candidates, settings.max_options)
        case Contest.TRAIT_TWINS:
            return trait_twins.cap_and_pair(candidates, settings)
        case Contest.BLIND:
            return rebalance(candidates, settings.max_answer_share)
        case Contest.LABEL_CAP:
            return cap_labels(candidates, settings.max_label_share)


def _frame_count(record: Record) -> int:
    return len(record.relevance.scores) if record.relevance else 0
