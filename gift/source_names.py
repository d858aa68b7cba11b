"""The ways in which a user names a source."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from gift.runtime import storage
from gift.runtime.errors import UsageError
from gift.schemas.ids import SOURCE_ID_LENGTH

Places = Iterable[tuple[str, str]]  # A source's id, and a uri where it was found.
_SOURCE_OR_CLIP_ID = re.compile(rf"([0-9a-f]{{{SOURCE_ID_LENGTH}}})(-\d+-\d+)?")
_MOST_CHOICES = 3


def given_id(name: str) -> str | None:
    """The source's id, where the name is that or a clip's."""
    match = _SOURCE_OR_CLIP_ID.fullmatch(name)
    return match[1] if match else None


def by_path(name: str, among: Places) -> dict[str, str]:
    """The sources whose path is the name, or ends with it."""
    uri = storage.absolute(name)
    return {source_id: place for source_id, place in among if place == uri or place.endswith(f"/{name}")}


def by_stem(name: str, among: Places) -> dict[str, str]:
    return {source_id: place for source_id, place in among if _without_suffix(place).endswith(f"/{name}")}


def only_candidate(name: str, candidates: Mapping[str, str]) -> str:
    if len(candidates) > 1:
        choices = [f"{place} ({source_id})" for source_id, place in sorted(candidates.items())]
        more = f" or {len(choices) - _MOST_CHOICES} more" if len(choices) > _MOST_CHOICES else ""
        listed = " or ".join(choices[:_MOST_CHOICES])
        raise UsageError(f"{name} could be {listed}{more}. Give more of its path, or its source_id.")
    (source_id,) = candidates
    return source_id


def file_name(uri: str) -> str:
    return uri.rpartition("/")[2]


def _without_suffix(uri: str) -> str:
    return uri.removesuffix(PurePosixPath(uri).suffix)
