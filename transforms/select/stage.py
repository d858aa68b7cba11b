"""The corpus-wide half of verifying. No step here sees more than a bucket of the corpus."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import apache_beam as beam

from gift.runtime.hashing import fraction
from gift.schemas.reasons import Reason
from gift.schemas.types import SPLITS
from gift.transforms.elements import ClipRef, Verified
from gift.transforms.engine.shuffle import Shuffler
from gift.transforms.engine.store import Store
from gift.transforms.select.choosing import Candidate, Choice, cap_labels, compose, pair_twins
from gift.transforms.select.fingerprint import are_near, look_up_keys
from gift.transforms.settings import SelectSettings

_BUCKET = 2000
_COMPARED_WITH = 50


class Selected(NamedTuple):
    ref: ClipRef
    choices: list[Choice]


class _Print(NamedTuple):
    """Sorts so that the copy to keep comes first: one with annotations, then the most held-out."""

    unannotated: bool
    training: int
    clip_id: str
    source_id: str
    words: list[int]


@dataclass(eq=False)
class Select(beam.PTransform):
    """ClipRefs in, Selected out. `withdrawn` holds ids of records that a person rejected or rewrote."""

    settings: SelectSettings
    withdrawn: Callable[[ClipRef], Collection[str]]
    store: Store
    shuffler: Shuffler

    def __post_init__(self) -> None:
        super().__init__("select")

    def expand(self, refs: beam.PCollection) -> beam.PCollection:
        group = self.shuffler.group
        # Each collection has one reader: with two, the local runner would hold it in memory.
        by_print = group("by fingerprint", refs | beam.FlatMap(_with_fingerprints, self.store))
        deduplicated = group("copies", by_print | beam.FlatMap(_find_copies))
        by_topic = group(
            "by topic", deduplicated | beam.FlatMap(_with_candidates, self.store, self.settings, self.withdrawn)
        )
        counted = by_topic | beam.FlatMap(_count_and_pass).with_outputs("sizes", main="pairs")
        sizes = counted.sizes | beam.CombinePerKey(sum)
        held = group("held", counted.pairs)
        buckets = group("by bucket", held | beam.FlatMap(_into_buckets, beam.pvalue.AsDict(sizes)))
        return group("choices", buckets | beam.FlatMap(_choose, self.settings)) | beam.Map(_selected)


def _with_fingerprints(ref: ClipRef, store: Store) -> Iterator[tuple[str, Any]]:
    words = store.get(ref.results["fingerprint"].name, list[int])
    mark = _Print(not ref.annotations, -SPLITS.index(ref.split), ref.clip_id, ref.source_id, words)
    yield f"clip {ref.clip_id}", ref
    yield from ((f"print {key}", mark) for key in look_up_keys(words, ref.seconds))


def _find_copies(group: tuple[str, Iterable[Any]]) -> Iterator[tuple[str, Any]]:
    key, members = group
    if key.startswith("clip "):
        yield from ((ref.clip_id, ref) for ref in members)
        return
    originals: list[_Print] = []
    for mark in sorted(members):
        near = (
            o for o in originals[-_COMPARED_WITH:] if o.source_id != mark.source_id and are_near(o.words, mark.words)
        )
        if (original := next(near, None)) is None:
            originals.append(mark)
        elif original.training != mark.training:
            yield mark.clip_id, Choice(None, Reason.SPLIT_LEAK, f"a near copy, {original.clip_id}, is in another split")
        elif mark.unannotated:
            yield mark.clip_id, Choice(None, Reason.DUPLICATE, f"its clip is a near copy of {original.clip_id}")


def _selected(group: tuple[str, Iterable[Any]]) -> Selected:
    members = list(group[1])
    choices = sorted((m for m in members if isinstance(m, Choice)), key=repr)
    return Selected(next(m for m in members if isinstance(m, ClipRef)), choices)


def _with_candidates(
    group: tuple[str, Iterable[Any]],
    store: Store,
    settings: SelectSettings,
    withdrawn: Callable[[ClipRef], Collection[str]],
) -> Iterator[tuple[str, Any]]:
    ref, choices = _selected(group)
    yield from ((f"clip {ref.clip_id}", member) for member in (ref, *choices[:1]))
    if choices:
        return
    verified = store.get(ref.results["verify"].name, Verified)
    for record, twin_key in zip(verified.kept, verified.twin_keys, strict=True):
        if record.task == "descriptive":
            topic = f"compose {ref.split}"
        elif record.id in withdrawn(ref):
            continue
        elif twin_key:
            topic = f"twins {ref.split} {twin_key}"
        elif record.kind == "traits" and record.label and settings.max_label_share < 1:
            topic = f"cap {ref.split} {record.task}"
        else:
            continue
        frames = len(record.relevance.scores) if record.relevance else 0
        if frames or not topic.startswith("compose"):
            yield topic, Candidate(record.id, ref.clip_id, ref.source_id, record.label, record.answer, frames)


def _count_and_pass(group: tuple[str, Iterable[Any]]) -> Iterator[Any]:
    key, size = group[0], 0
    for size, member in enumerate(group[1], 1):  # noqa: B007
        yield key, member
    if size > _BUCKET:  # Only these need buckets, so the side input stays small.
        yield beam.pvalue.TaggedOutput("sizes", (key, size))


def _into_buckets(group: tuple[str, Iterable[Any]], sizes: Mapping[str, int]) -> Iterator[tuple[str, Any]]:
    key = group[0]
    buckets = math.ceil(sizes.get(key, 1) / _BUCKET)
    for member in group[1]:
        yield (key if buckets == 1 else f"{key} {int(fraction('bucket', member.record_id) * buckets)}"), member


def _choose(group: tuple[str, Iterable[Any]], settings: SelectSettings) -> Iterator[tuple[str, Any]]:
    (topic, _, name), members = group[0].partition(" "), list(group[1])
    if topic == "clip":
        yield from ((name, member) for member in members)
    elif topic == "cap":
        yield from cap_labels(members, settings.max_label_share)
    elif topic == "twins":
        yield from pair_twins(members, settings.max_options)
    else:
        yield from compose(members)
