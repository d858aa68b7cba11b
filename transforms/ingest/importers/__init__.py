"""Labels and questions from public corpora and users' own files. A new layout is one function and one entry here."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import msgspec

from gift.runtime import storage
from gift.runtime.errors import InputError, UsageError
from gift.schemas.types import Failure
from gift.transforms.elements import Annotation
from gift.transforms.engine.notices import Notice
from gift.transforms.ingest.importers import emotion_corpora, mosei, mustard, plain, question_corpora
from gift.transforms.ingest.importers.rows import AnnotationFile, Imported
from gift.transforms.ingest.text.encoding import MAX_TABLE_BYTES, read_bytes
from gift.transforms.ingest.text.grids import read_sheets
from gift.transforms.ingest.text.table_rows import column_key
from gift.transforms.ingest.text.tables import SPREADSHEET_SUFFIXES

_OPENING_LENGTH, _OPENING_ROWS = 6000, 30


class _Layout(NamedTuple):
    """An importer, and what gives its files away."""

    read: Callable[[AnnotationFile], Imported]
    columns: tuple[str, ...] = ()  # `a|b` is met by either.
    suffix: str | None = None
    opening: str | None = None  # A pattern for the start of its text.
    in_folder: str | None = None  # A pattern for a file in its folder.
    is_media: bool = False  # Its files are the recordings themselves.
    gives_way: bool = False  # To a user's own layout, where the file fits that too.


# The first that fits is taken, so the more particular come first.
_LAYOUTS = {
    "questions": _Layout(plain.questions),
    "social-iq-1": _Layout(question_corpora.social_iq_1, suffix="_trimmed.txt", in_folder=r"_trimmed\.txt$"),
    "socratis": _Layout(question_corpora.socratis, opening=r'\s*\{\s*"[^"]+"\s*:\s*\[\s*\['),
    "tvqa": _Layout(question_corpora.tvqa, ("qid", "vidname", "showname")),
    "social-iq-2": _Layout(
        question_corpora.social_iq_2, ("qid", "vidname", "a0"), in_folder=question_corpora.SOCIAL_IQ_2_FILE
    ),
    "next-qa": _Layout(question_corpora.next_qa, ("video", "framecount", "qid")),
    "video-chatgpt": _Layout(question_corpora.video_chatgpt, ("q", "a", "videoid|videoname")),
    "csv": _Layout(plain.labels),
    "ravdess": _Layout(emotion_corpora.ravdess, in_folder=r"\d\d-\d\d\.", is_media=True),
    "crema-d": _Layout(emotion_corpora.crema_d, ("filename", "numresponses|voicevote")),
    "audiocaps": _Layout(emotion_corpora.audiocaps, ("audiocapid", "youtubeid")),
    "meld": _Layout(emotion_corpora.meld, ("dialogueid", "utteranceid")),
    "cmu-mosei": _Layout(mosei.cmu_mosei, ("videoid", "clipid", "label"), suffix=".csd"),
    "mustard++": _Layout(mustard.mustard_plus_plus, ("sarcasm", "explicitemotion", "implicitemotion"), gives_way=True),
    "expw": _Layout(emotion_corpora.expw, suffix=".lst"),
    # An audit has no use for the videos, so its files need not name them.
    "audit": _Layout(functools.partial(plain.questions, needs_media=False)),
}


def annotation_file(
    argument: str, default: str, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> AnnotationFile:
    """From `PATH` or `FORMAT:PATH`. Reads the first row, so that a wrong file stops a run before it starts."""
    name, _, rest = argument.partition(":")
    stated = name.lower() in _LAYOUTS and bool(rest)
    uri = storage.absolute(rest if stated else argument)
    try:
        file = AnnotationFile(name.lower() if stated else default, uri, dict(columns or {}), encoding)
        file = file if stated else _as_detected(file)
        if not _has_a_row(file):
            raise InputError(f"it holds nothing in the {file.format} layout")
    except InputError as error:
        raise UsageError(f"Cannot read {uri}: {error}. Known layouts (FORMAT:PATH): {', '.join(_LAYOUTS)}.") from error
    return file


def read_annotations(file: AnnotationFile) -> Imported:
    try:
        for row in _LAYOUTS[file.format].read(file):
            yield row if isinstance(row, Failure) else _storable(row, file)
    except InputError as error:
        yield Failure(file.uri, "import", f"{error}; the rest of the file was not read")


def is_media(file: AnnotationFile) -> bool:
    return _LAYOUTS[file.format].is_media


def _storable(annotation: Annotation, file: AnnotationFile) -> Annotation | Failure:
    """JSON can spell half a character, which no file can hold."""
    try:
        msgspec.msgpack.encode(annotation)
    except UnicodeError:
        return Failure(file.uri, "import", f"a row about {annotation.media!a} holds text that is not valid Unicode")
    return annotation


def _as_detected(own: AnnotationFile) -> AnnotationFile:
    detected = _detect(own)
    if detected is None or (_LAYOUTS[detected].gives_way and _is_readable(own)):
        return own
    return msgspec.structs.replace(own, format=detected)


def _has_a_row(file: AnnotationFile) -> bool:
    return any(not isinstance(row, Notice) for row in _LAYOUTS[file.format].read(file))


def _is_readable(file: AnnotationFile) -> bool:
    try:
        return _has_a_row(file)
    except InputError:
        return False


def _detect(file: AnnotationFile) -> str | None:
    uri = file.uri
    if storage.stat(uri) is None:
        return next(_fitting_folder(uri), None)
    for name, layout in _LAYOUTS.items():
        if layout.suffix and uri.lower().endswith(layout.suffix):
            return name
    if uri.lower().endswith(".parquet"):
        return None
    if uri.lower().endswith(SPREADSHEET_SUFFIXES):
        sheets = read_sheets(read_bytes(uri, MAX_TABLE_BYTES)).values()
        return next(_fitting_headers(row for rows in sheets for row in rows[:_OPENING_ROWS]), None)
    return next(_fitting_text(file.text().text[:_OPENING_LENGTH]), None)


def _fitting_folder(folder: str) -> Iterator[str]:
    for file in storage.walk(folder):
        for name, layout in _LAYOUTS.items():
            if layout.in_folder and re.search(layout.in_folder, file.path):
                yield name


def _fitting_text(opening: str) -> Iterator[str]:
    for name, layout in _LAYOUTS.items():
        if layout.opening and re.match(layout.opening, opening):
            yield name
    if opening.lstrip().startswith(("{", "[")):
        headers = [re.findall(r'"([^"]+)"\s*:', opening)]
    else:
        headers = [re.split("[,;\t|]", line) for line in opening.split("\n")]
    yield from _fitting_headers(headers)


def _fitting_headers(headers: Iterable[list[str]]) -> Iterator[str]:
    for header in headers:
        keys = set(map(column_key, header))
        for name, layout in _LAYOUTS.items():
            if layout.columns and all(keys.intersection(column.split("|")) for column in layout.columns):
                yield name
