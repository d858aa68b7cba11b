"""The files that a SOURCE names: a file, a folder, a glob or a manifest."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from gift.runtime import storage
from gift.runtime.errors import InputError, UsageError
from gift.schemas.types import Failure, Split
from gift.transforms.engine import counters
from gift.transforms.ingest.corpus_folders import CorpusFolders
from gift.transforms.ingest.frame_folders import as_videos
from gift.transforms.ingest.globs import compile_glob
from gift.transforms.ingest.media_names import media_of
from gift.transforms.ingest.own_folders import folders_above, own_folders
from gift.transforms.ingest.rttm_files import is_rttm
from gift.transforms.ingest.sidecars import folders_nearby, is_subtitles
from gift.transforms.ingest.splits import split_named
from gift.transforms.ingest.text.rttm import RTTM_SUFFIX
from gift.transforms.ingest.text.subtitles import SUBTITLE_SUFFIXES
from gift.transforms.ingest.text.table_rows import Row
from gift.transforms.ingest.text.tables import TABLE_SUFFIXES, Table

MEDIA_COLUMNS = ("video", "path", "file", "uri", "audio", "image", "filename", "video_path", "source_uri")
_WILDCARD = re.compile(r"[*?\[]")


class Listed(Struct, frozen=True):
    uri: str
    split: Split | None = None
    person: str | None = None
    subtitles: str | None = None
    is_companion: bool = False  # No source: subtitles, an RTTM file, or unchosen media that they may be about.
    is_walked: bool = False  # Found in a folder, and not named by the user.
    is_corpus_file: bool = False  # One of a corpus's scripts or tables.


def list_files(source: str, skip: Sequence[str] = (), encoding: str | None = None) -> Iterator[Listed | Failure]:
    """`skip` names files and folders that belong to the run itself."""
    if not storage.stat(source):
        return _walked(source, skip)
    return _with_companions(
        _manifest(source, encoding) if source.lower().endswith(TABLE_SUFFIXES) else [Listed(source)]
    )


def root_folder(source: str) -> str:
    """The folder that the source's files are named from, without a final slash."""
    if storage.stat(source):
        return source.rpartition("/")[0]
    if _is_folder(source):
        return source.rstrip("/")
    if not _WILDCARD.search(source):
        raise UsageError(f"{source} does not exist. Give a file, a folder, a glob or a manifest.")
    return _WILDCARD.split(source)[0].rpartition("/")[0]


def media_name(row: Row) -> str:
    return row.name("|".join(MEDIA_COLUMNS))


def _is_folder(source: str) -> bool:
    return os.path.isdir(source) if storage.is_local(source) else not re.search(r"[*?]", source)


def _walked(source: str, skip: Sequence[str]) -> Iterator[Listed | Failure]:
    root = root_folder(source)
    pattern = None if _is_folder(source) else compile_glob(source)
    paths = [file.path for file in storage.walk(root or "/") if not _is_left_out(file.path, root, skip)]
    own = own_folders(paths, root)
    skipped = set()
    corpora = CorpusFolders(root, paths)
    yield from corpora.failures
    chosen = set(as_videos(filter(pattern.fullmatch, paths))) if pattern else None
    for path in as_videos(paths):
        is_chosen = chosen is None or path in chosen
        if own and (folder := next((above for above in folders_above(path) if above in own), None)):
            if is_chosen:
                skipped.add(folder)
        elif is_chosen and not _is_sidecar(path):
            yield Listed(path, corpora.split_of(path), is_walked=True, is_corpus_file=corpora.is_own_file(path))
        elif _may_be_companion(path):
            yield Listed(path, is_companion=True)
    yield from _companions_in(folder for folder in folders_nearby(root) if not folder.startswith(f"{root}/"))
    if skipped:
        counters.count("ingest", "skipped_own", len(skipped))


def _is_left_out(path: str, root: str, skip: Sequence[str]) -> bool:
    is_hidden = any(part.startswith(".") or part == "__MACOSX" for part in path.removeprefix(root).split("/"))
    return is_hidden or any(path == other or path.startswith(f"{other}/") for other in skip)


def _is_sidecar(path: str) -> bool:
    return is_subtitles(path) or is_rttm(path)


def _may_be_companion(path: str) -> bool:
    return _is_sidecar(path) or media_of(path) in ("video", "audio")


def _manifest(uri: str, encoding: str | None) -> Iterator[Listed | Failure]:
    table = Table(uri, ["|".join(MEDIA_COLUMNS)], encoding)
    try:
        for row in table:
            try:
                yield _listed(row, uri.rpartition("/")[0])
            except InputError as error:
                yield Failure(uri, "ingest", f"{row.place}: {error}")
    except InputError as error:
        raise UsageError(f"Cannot read the manifest {uri}: {error}.") from error
    yield from table.notices + table.unused_columns("video, split, person, subtitles from a manifest")


def _listed(row: Row, folder: str) -> Listed:
    uri = _resolved(media_name(row), folder)
    subtitles = _resolved(row.name("subtitles"), folder) if row.optional("subtitles") else None
    return Listed(uri, split_named(row.optional("split")), row.optional("person"), subtitles)


def _resolved(name: str, folder: str) -> str:
    if re.search("[\0\ud800-\udfff]", name):
        raise InputError(f"{name!a} is not a file's name")
    if not storage.is_local(name) and not name.startswith(("s3://", "gs://", "file://")):
        raise InputError(f"{name} is a web address; only files, s3:// and gs:// are read")
    is_absolute = "://" in name or name.startswith(("/", "~"))
    path = storage.absolute(name if is_absolute else storage.join(folder, name))
    return path.replace("\\", "/") if "\\" in path and not storage.exists(path) else path


def _with_companions(named: Iterable[Listed | Failure]) -> Iterator[Listed | Failure]:
    searched = set()
    for item in named:
        yield item
        if isinstance(item, Failure):
            continue
        folder = item.uri.rpartition("/")[0]
        if not storage.is_local(item.uri):  # Listing a bucket's folder for each row would cost more than it finds.
            guesses = (os.path.splitext(item.uri)[0] + suffix for suffix in (*SUBTITLE_SUFFIXES, RTTM_SUFFIX))
            yield from (Listed(uri, is_companion=True) for uri in guesses if storage.exists(uri))
        elif folder not in searched:
            searched.add(folder)
            yield from _companions_in([folder, *folders_nearby(folder)])


def _companions_in(folders: Iterable[str]) -> Iterator[Listed]:
    for folder in folders:
        with contextlib.suppress(OSError):  # Then the file itself cannot be read either, and says why.
            names = filter(_may_be_companion, sorted(os.listdir(folder or "/")))
            yield from (Listed(f"{folder}/{name}", is_companion=True) for name in names)
