"""Finds the files that annotations name. It goes by every listed file, usable or not, so none stands in for another."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from gift.runtime.errors import InputError
from gift.transforms.elements import Annotation
from gift.transforms.ingest.folder_clues import FolderClues, telling
from gift.transforms.ingest.media_names import MediaName, parse_name
from gift.transforms.ingest.name_index import NameIndex, Nearest

NOT_FOUND = "no usable file of this name is in the source"
_ELSEWHERE = "the source has a file of this name only in another folder; if that is the one, name its folder or none"
_CONTESTED = "other rows give a different path for the only file of this name; give each file one path"


class Matches(NamedTuple):
    """Annotations by their file's uri, and the rest by why they have none."""

    found: dict[str, list[Annotation]]
    missing: dict[str, list[Annotation]]


class _Wanted(NamedTuple):
    """All that an annotation says of its file. The first name is its own, and the rest are those of other copies."""

    names: tuple[str, ...]
    not_in: tuple[str, ...]


class _Claim(NamedTuple):
    wanted: _Wanted
    name: MediaName
    file: Nearest


def match_annotations(
    annotations: Iterable[Annotation], uris: Sequence[str], root: str, are_copies: Callable[[list[str]], bool]
) -> Matches:
    rows = defaultdict(list)
    for annotation in annotations:
        rows[_Wanted((annotation.media, *annotation.other_names), tuple(annotation.not_in))].append(annotation)
    names = {wanted: [parse_name(name) for name in wanted.names] for wanted in rows}
    index = NameIndex(uris, {name.stem for own in names.values() for name in own}, are_copies)
    clues = FolderClues(root, uris, (own[0] for own in names.values()))

    problems = {}
    claims = defaultdict(list)
    for wanted, own in names.items():
        files, problems[wanted] = _search(own, wanted.not_in, index, clues)
        for file in files:
            claims[file.uri].append(_Claim(wanted, own[0], file))

    matches = Matches(defaultdict(list), defaultdict(list))
    for uri, rivals in claims.items():
        for claim in _upheld(rivals):
            matches.found[uri] += rows[claim.wanted]
            problems.pop(claim.wanted, None)
    for wanted, problem in problems.items():
        matches.missing[problem] += rows[wanted]
    return matches


def _search(
    names: Sequence[MediaName], not_in: Sequence[str], index: NameIndex, clues: FolderClues
) -> tuple[list[Nearest], str]:
    """The files under any of the names, and what to say if in the end it has none."""
    found, problems = [], []
    for name in names:
        try:
            file = index.nearest(name)
        except InputError as error:
            problems.append(str(error))
            continue
        if file is None or _is_still_for_moving(name, file.path):
            continue
        if clues.means_another(name, file) or any(folder in not_in for folder in telling(file.path.folders)[:1]):
            problems.append(_ELSEWHERE)
        else:
            found.append(file)
    if not found:
        return [], problems[0] if problems else NOT_FOUND
    found = [file for file in found if file.path.media] or found
    closest = {file.uri: file for file in sorted(found, key=lambda file: file.shared)}
    return list(closest.values()), _CONTESTED


def _is_still_for_moving(name: MediaName, path: MediaName) -> bool:
    """A video may have been converted, or cut down to its sound; but its thumbnail is not it."""
    return bool(name.media and path.media) and (name.media == "image") != (path.media == "image")


def _upheld(claims: Sequence[_Claim]) -> Iterator[_Claim]:
    """Of the claims to one file. Paths from different drives or machines may all be right, so they are no rivals."""
    by_anchor = defaultdict(list)
    for claim in _upheld_by_suffix(claims):
        by_anchor[claim.name.anchor].append(claim)
    for rivals in by_anchor.values():
        yield from _upheld_by_folder(rivals)


def _upheld_by_suffix(claims: Sequence[_Claim]) -> Iterator[_Claim]:
    """Rows that name both `a.mov` and `a.mp4` mean two videos."""
    suffixes = defaultdict(set)
    for claim in claims:
        suffixes[claim.name.media].add(claim.name.suffix)
    for claim in claims:
        if claim.name.suffix == claim.file.path.suffix or len(suffixes[claim.name.media]) == 1:
            yield claim


def _upheld_by_folder(claims: Sequence[_Claim]) -> Iterator[_Claim]:
    """Rows that name both `amy/a.mp4` and `bob/a.mp4` mean two videos."""
    most_shared = max(claim.file.shared for claim in claims)
    closest = [claim.name.folders for claim in claims if claim.file.shared == most_shared]
    longest = max(closest, key=len)
    agree = all(_ends_with(longest, folders) for folders in closest)
    for claim in claims:
        is_exact = claim.file.shared == len(claim.name.folders)
        if is_exact or (agree and _ends_with(longest, claim.name.folders)):
            yield claim


def _ends_with(folders: tuple[str, ...], ending: tuple[str, ...]) -> bool:
    return not ending or folders[-len(ending) :] == ending
