"""The files that a SOURCE names: a file, a folder, a glob or a manifest."""

import os
import re
from collections.abc import Iterator, Sequence

from apache_beam.io.filesystem import FileSystem
from msgspec import Struct

from gift.runtime import storage
from gift.runtime.errors import InputError, UsageError
from gift.schemas.types import Failure, Split
from gift.transforms.ingest.splits import split_named
from gift.transforms.ingest.text.subtitles import SUBTITLE_SUFFIXES
from gift.transforms.ingest.text.tables import TABLE_SUFFIXES, Row, read_rows

MEDIA_COLUMNS = ("video", "path", "file", "uri", "audio", "image", "filename", "video_path", "source_uri")


class Listed(Struct, frozen=True):
    uri: str
    split: Split | None = None
    person: str | None = None
    subtitles: str | None = None
    is_companion: bool = False  # Subtitles, which are no source of their own.


def list_files(source: str, skip: Sequence[str] = ()) -> Iterator[Listed | Failure]:
    """`skip` names files and folders that belong to the run itself."""
    if storage.stat(source):
        named = _manifest(source) if source.lower().endswith(TABLE_SUFFIXES) else iter([Listed(source)])
        yield from _with_companions(named)
        return
    is_folder = os.path.isdir(source) if storage.is_local(source) else not re.search(r"[*?]", source)
    folder = source if is_folder else re.split(r"[*?\[]", source)[0].rpartition("/")[0] or "/"
    if not is_folder and not re.search(r"[*?\[]", source):
        raise UsageError(f"{source} does not exist. Give a file, a folder, a glob or a manifest.")
    pattern = None if is_folder else _glob(source)
    for file in storage.walk(folder):
        path = file.path
        hidden = any(part.startswith(".") or part == "__MACOSX" for part in path[len(folder) :].split("/"))
        if hidden or any(path == other or path.startswith(f"{other}/") for other in skip):
            continue
        if path.lower().endswith(SUBTITLE_SUFFIXES):
            yield Listed(path, is_companion=True)
        elif pattern is None or pattern.match(path):
            yield Listed(path)


def _glob(pattern: str) -> re.Pattern[str]:
    """As in a shell, `**/` also matches no folder at all."""
    marked = FileSystem.translate_pattern(pattern.replace("**/", "\0"))
    return re.compile(marked.replace("\0", "(?:.*/)?"))


def _manifest(uri: str) -> Iterator[Listed | Failure]:
    try:
        for row in read_rows(uri, ["|".join(MEDIA_COLUMNS)]):
            try:
                yield _listed(row, uri.rpartition("/")[0])
            except InputError as error:
                yield Failure(uri, "ingest", f"{row.place}: {error}")
    except InputError as error:
        raise UsageError(f"Cannot read the manifest {uri}: {error}.") from error


def media_name(row: Row) -> str:
    return row.name(next((column for column in MEDIA_COLUMNS if row.optional(column)), "video"))


def _listed(row: Row, folder: str) -> Listed:
    def resolved(name: str) -> str:
        if not storage.is_local(name) and not name.startswith(("s3://", "gs://", "file://")):
            raise InputError(f"{name} is a web address; only files, s3:// and gs:// are read")
        path = storage.absolute(name if "://" in name or name.startswith(("/", "~")) else storage.join(folder, name))
        return path.replace("\\", "/") if "\\" in path and not storage.exists(path) else path

    subtitles = resolved(row.name("subtitles")) if row.optional("subtitles") else None
    return Listed(resolved(media_name(row)), split_named(row.optional("split")), row.optional("person"), subtitles)


def _with_companions(named: Iterator[Listed | Failure]) -> Iterator[Listed | Failure]:
    searched = set()
    for item in named:
        yield item
        if isinstance(item, Failure):
            continue
        folder, stem = item.uri.rpartition("/")[0], os.path.splitext(item.uri)[0]
        if not storage.is_local(item.uri):  # Listing a bucket's folder for each row would cost more than it finds.
            yield from (Listed(stem + s, is_companion=True) for s in SUBTITLE_SUFFIXES if storage.exists(stem + s))
        elif folder not in searched and os.path.isdir(folder or "/"):
            searched.add(folder)
            names = (name for name in os.listdir(folder or "/") if name.lower().endswith(SUBTITLE_SUFFIXES))
            yield from (Listed(f"{folder}/{name}", is_companion=True) for name in names)
