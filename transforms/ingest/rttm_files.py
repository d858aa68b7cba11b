"""Gives the turns in RTTM files to the recordings in the same folder."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from gift.runtime.errors import InputError
from gift.schemas.types import Failure
from gift.transforms.elements import GivenTurn
from gift.transforms.ingest.media_names import folded, media_of, without_suffix
from gift.transforms.ingest.text.encoding import MAX_TABLE_BYTES, read_text
from gift.transforms.ingest.text.rttm import RTTM_SUFFIX, Recording, parse_rttm


class RttmTurns(NamedTuple):
    """What the RTTM file at `uri` says of one recording, from `line` on."""

    uri: str
    line: int
    turns: list[GivenTurn]


class Paired(NamedTuple):
    by_recording: dict[str, RttmTurns]
    failures: list[Failure]


class _Folder:
    """Has the recordings that are no sources too, so that their turns go to no other."""

    def __init__(self, uris: Iterable[str], sources: Collection[str]) -> None:
        self.recordings = [uri for uri in uris if media_of(uri) in ("video", "audio")]
        self.sources = {uri for uri in self.recordings if uri in sources}
        self._by_name = defaultdict(list)
        for uri in self.recordings:
            for name in _names(uri):
                self._by_name[_key(name)].append(uri)

    def named(self, name: str) -> list[str]:
        """`talk.wav` may be the sound that was taken from `talk.mp4` to be diarised."""
        alike = self._by_name.get(_key(name), [])
        if not alike and media_of(name):
            return self.named(without_suffix(name))
        return [uri for uri in alike if name in _names(uri)] or alike

    def namesakes(self, rttm: str) -> list[str]:
        return self.named(without_suffix(posixpath.basename(rttm)))

    def is_for_others(self, rttm: str) -> bool:
        owners = self.namesakes(rttm) or self.recordings
        return bool(owners) and self.sources.isdisjoint(owners)


def is_rttm(uri: str) -> bool:
    return uri.lower().endswith(RTTM_SUFFIX)


def pair_rttm(uris: Iterable[str], sources: Collection[str], encoding: str | None = None) -> Paired:
    """`uris` are all the files listed, and `sources` those of them that are to be built."""
    by_folder = defaultdict(list)
    for uri in dict.fromkeys(uris):
        by_folder[posixpath.dirname(uri)].append(uri)
    paired = Paired({}, [])
    for files in by_folder.values():
        if rttms := sorted(filter(is_rttm, files)):
            _pair_in_folder(rttms, _Folder(files, sources), paired, encoding)
    return paired


def _pair_in_folder(rttms: Sequence[str], folder: _Folder, paired: Paired, encoding: str | None) -> None:
    offers = defaultdict(list)
    strays: dict[str, list[Recording]] = defaultdict(list)
    problems = {}
    for rttm in rttms:
        if folder.is_for_others(rttm):
            continue
        try:
            read = read_text(rttm, MAX_TABLE_BYTES, encoding)
            paired.failures.extend(read.notices(rttm, "ingest"))
            owned = list(_with_owners(rttm, parse_rttm(read.text), folder))
        except InputError as error:
            problems[rttm] = f"{error}; these turns are not used"
            continue
        for recording, owners in owned:
            if not owners:
                strays[rttm].append(recording)
            for owner in folder.sources.intersection(owners):
                offers[owner].append(RttmTurns(rttm, recording.line, recording.turns))
        if len(strays[rttm]) == len(owned):
            problems[rttm] = _unmatched(strays[rttm])
    for owner, rivals in sorted(offers.items()):
        first, *others = [offer for offer in rivals if owner in folder.namesakes(offer.uri)] or rivals
        if other := next((offer for offer in others if offer.turns != first.turns), None):
            problems.setdefault(other.uri, _contested(owner, first, other))
        else:
            paired.by_recording[owner] = first
    if len(offers) < len(folder.sources):  # Else the rest are a corpus's other recordings, and no name is mistyped.
        problems = {rttm: _unmatched(own) for rttm, own in strays.items() if own} | problems
    paired.failures.extend(Failure(rttm, "ingest", problem) for rttm, problem in problems.items())


def _with_owners(rttm: str, recordings: Sequence[Recording], folder: _Folder) -> Iterator[tuple[Recording, list[str]]]:
    """A file about one recording is its namesake's, as tools write ids such as `waveform`."""
    namesakes = folder.namesakes(rttm) if len(recordings) == 1 else []
    for recording in recordings:
        owners = folder.named(recording.file_id)
        if namesakes and owners and set(map(without_suffix, namesakes)).isdisjoint(map(without_suffix, owners)):
            by_name, by_id = posixpath.basename(namesakes[0]), posixpath.basename(owners[0])
            raise InputError(f"line {recording.line}: its file id means {by_id}, but its own name means {by_name}")
        yield recording, namesakes or owners


def _unmatched(recordings: Sequence[Recording]) -> str:
    first, *others = recordings
    more = f", nor for {len(others)} more of its file ids" if others else ""
    return (
        f"line {first.line}: its folder has no video or sound named {first.file_id!r}{more}; those turns are not used"
    )


def _contested(owner: str, first: RttmTurns, other: RttmTurns) -> str:
    recording, rival = posixpath.basename(owner), posixpath.basename(first.uri)
    return f"line {other.line}: {rival} gives other turns for {recording} at its line {first.line}; neither is used"


def _names(uri: str) -> set[str]:
    name = posixpath.basename(uri)
    return {name, without_suffix(name)}


def _key(name: str) -> str:
    """A file id may hold no space, so tools write underscores."""
    return re.sub(r"\s", "_", folded(name))
