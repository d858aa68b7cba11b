"""Labels and questions from public corpora and users' own files. A new layout is one function and one line here."""

import re
from collections.abc import Callable, Iterator, Mapping

from gift.runtime import storage
from gift.runtime.errors import InputError, UsageError
from gift.schemas.types import Failure
from gift.transforms.elements import Annotation
from gift.transforms.ingest.importers import emotion_corpora, plain, question_corpora
from gift.transforms.ingest.importers.rows import AnnotationFile
from gift.transforms.ingest.text.encoding import MAX_TABLE_BYTES, decode_text, read_bytes
from gift.transforms.ingest.text.tables import column_key

Importer = Callable[[AnnotationFile], Iterator[Annotation | Failure]]
QUESTION_FORMATS: dict[str, Importer] = {
    "questions": plain.questions,
    "social-iq-1": question_corpora.social_iq_1,
    "social-iq-2": question_corpora.social_iq_2,
    "next-qa": question_corpora.next_qa,
    "tvqa": question_corpora.tvqa,
    "video-chatgpt": question_corpora.video_chatgpt,
    "socratis": question_corpora.socratis,
}
LABEL_FORMATS: dict[str, Importer] = {
    "csv": plain.labels,
    "ravdess": emotion_corpora.ravdess,
    "crema-d": emotion_corpora.crema_d,
    "audiocaps": emotion_corpora.audiocaps,
    "cmu-mosei": emotion_corpora.cmu_mosei,
    "expw": emotion_corpora.expw,
    "meld": emotion_corpora.meld,
}
# An audit has no use for the videos, so its files need not name them.
_FORMATS = QUESTION_FORMATS | LABEL_FORMATS | {"audit": lambda file: plain.questions(file, needs_media=False)}
# The columns that give a layout away, most particular first.
_SIGNATURES = {
    "tvqa": ("qid", "vidname", "showname"),
    "social-iq-2": ("qid", "vidname", "a0"),
    "next-qa": ("video", "framecount", "qid"),
    "video-chatgpt": ("q", "a", "videoid"),
    "crema-d": ("filename", "numresponses|voicevote"),
    "audiocaps": ("audiocapid", "youtubeid"),
    "meld": ("dialogueid", "utteranceid"),
    "cmu-mosei": ("videoid", "clipid", "label"),
}


def annotation_file(argument: str, default: str, columns: Mapping[str, str] | None = None) -> AnnotationFile:
    """From `PATH` or `FORMAT:PATH`. Reads the first row, so that a wrong file stops a run before it starts."""
    name, _, rest = argument.partition(":")
    stated = name.lower() in _FORMATS and bool(rest)
    uri = storage.absolute(rest if stated else argument)
    try:
        file = AnnotationFile(name.lower() if stated else _detect(uri) or default, uri, dict(columns or {}))
        if next(_FORMATS[file.format](file), None) is None:
            raise InputError(f"it holds nothing in the {file.format} layout")
    except InputError as error:
        raise UsageError(f"Cannot read {uri}: {error}. Known layouts (FORMAT:PATH): {', '.join(_FORMATS)}.") from error
    return file


def read_annotations(file: AnnotationFile) -> Iterator[Annotation | Failure]:
    try:
        yield from _FORMATS[file.format](file)
    except InputError as error:
        yield Failure(file.uri, "import", f"{error}; the rest of the file was not read")


def _detect(uri: str) -> str | None:
    if storage.stat(uri) is None:
        first = next(
            (file.path for file in storage.walk(uri) if re.search(r"\d\d-\d\d\.|_trimmed\.txt", file.path)), ""
        )
        return ("social-iq-1" if first.endswith(".txt") else "ravdess") if first else None
    by_suffix = {".csd": "cmu-mosei", ".lst": "expw", "_trimmed.txt": "social-iq-1", ".parquet": None}
    for suffix, name in by_suffix.items():
        if uri.lower().endswith(suffix):
            return name
    head = decode_text(read_bytes(uri, MAX_TABLE_BYTES))[:6000]
    if re.match(r'\s*\{\s*"[^"]+"\s*:\s*\[\s*\[', head):
        return "socratis"
    is_json = head.lstrip().startswith(("{", "["))
    for header in (
        [re.findall(r'"([^"]+)"\s*:', head)] if is_json else (re.split("[,;\t|]", x) for x in head.split("\n"))
    ):
        keys = set(map(column_key, header))
        for name, columns in _SIGNATURES.items():
            if all(not keys.isdisjoint(column.split("|")) for column in columns):
                return name
    return None
