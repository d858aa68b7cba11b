"""Which split a source belongs to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gift.runtime.errors import InputError
from gift.runtime.hashing import fraction
from gift.schemas.types import SPLITS, Split
from gift.transforms.ingest.media_names import folded
from gift.transforms.settings import IngestSettings

_NAMES: dict[str, Split] = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_NAMES |= dict.fromkeys(("val", "valid", "validation", "dev"), "validation")


class SplitClaims(NamedTuple):
    """What the rows about a source say."""

    stated: set[Split]
    people: set[str]


def split_named(name: str | None) -> Split | None:
    if name is not None and name.lower() not in _NAMES:
        raise InputError(f"the split {name!r} is not train, validation or test")
    return _NAMES[name.lower()] if name else None


def split_in_file_name(uri: str) -> Split | None:
    """Corpora publish one file a split, named for it."""
    words = re.split(r"[^a-z]+", uri.rpartition("/")[2].lower())
    return next((_NAMES[word] for word in words if word in _NAMES), None)


def assign_splits(claims: Mapping[str, SplitClaims], settings: IngestSettings) -> dict[str, Split]:
    """By source id. Sources that are linked through people, however distantly, share one split."""
    splits = {}
    for group in _linked_groups(claims):
        stated = (split for source_id in group for split in claims[source_id].stated)
        people = (person for source_id in group for person in claims[source_id].people)
        splits.update(dict.fromkeys(group, choose_split(group[0], stated, people, settings)))
    return splits


def choose_split(
    source_id: str, stated: Iterable[Split | None], people: Iterable[str | None], settings: IngestSettings
) -> Split:
    """A stated split holds, the most held-out one if they differ. Else the first person decides, else the content."""
    if given := [split for split in stated if split]:
        return max(given, key=SPLITS.index)
    draw = fraction("split", min((person for person in people if person), default=source_id))
    if draw < settings.test_share:
        return "test"
    return "validation" if draw < settings.test_share + settings.validation_share else "train"


def _person_key(person: str) -> str:
    """`Anna` is `anna`, and a spreadsheet's `7.0` is `7`."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", folded(person))


def _linked_groups(claims: Mapping[str, SplitClaims]) -> Iterator[list[str]]:
    """Connected components. A graph library would take longer to import than a rerun's ingest takes."""
    sources_of = defaultdict(list)
    for source_id, claim in claims.items():
        for person in claim.people:
            sources_of[_person_key(person)].append(source_id)
    reached = set()
    for first in claims:
        group, waiting = [], [first]
        while waiting:
            if (source_id := waiting.pop()) not in reached:
                reached.add(source_id)
                group.append(source_id)
                for person in claims[source_id].people:
                    waiting += sources_of.pop(_person_key(person), [])
        if group:
            yield group
