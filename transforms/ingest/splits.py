"""Which split a source belongs to."""

import re
from collections.abc import Iterable

from gift.runtime.errors import InputError
from gift.runtime.hashing import fraction
from gift.schemas.types import SPLITS, Split
from gift.transforms.settings import IngestSettings

_NAMES: dict[str, Split] = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_NAMES |= dict.fromkeys(("val", "valid", "validation", "dev"), "validation")


def split_named(name: str | None) -> Split | None:
    if name is not None and name.lower() not in _NAMES:
        raise InputError(f"the split {name!r} is not train, validation or test")
    return _NAMES[name.lower()] if name else None


def split_in_file_name(uri: str) -> Split | None:
    """Corpora publish one file a split, named for it."""
    words = re.split(r"[^a-z]+", uri.rpartition("/")[2].lower())
    return next((_NAMES[word] for word in words if word in _NAMES), None)


def choose_split(
    source_id: str, stated: Iterable[Split | None], people: Iterable[str | None], settings: IngestSettings
) -> Split:
    """A stated split holds, the most held-out one if they differ. Else the person decides, else the content."""
    if given := [split for split in stated if split]:
        return max(given, key=SPLITS.index)
    draw = fraction("split", min((person for person in people if person), default=source_id))
    if draw < settings.test_share:
        return "test"
    return "validation" if draw < settings.test_share + settings.validation_share else "train"
