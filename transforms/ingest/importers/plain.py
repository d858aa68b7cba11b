"""Users' own questions and labels, in CSV, JSONL or Parquet."""

import string
from typing import Any

from gift.runtime.errors import InputError
from gift.schemas.cues import Cue
from gift.schemas.labels import Sentiment, canonical_label
from gift.transforms.elements import Annotation
from gift.transforms.ingest.importers.rows import AnnotationFile, Corpus, Imported, each_row, span_fields
from gift.transforms.ingest.listing import MEDIA_COLUMNS, media_name
from gift.transforms.ingest.splits import split_named
from gift.transforms.ingest.text.tables import Row, read_rows

_LABEL_FIELDS = ("media", "label", "modality", "start", "end", "person", "split", "text", "credit", "licence")
_MOST_OPTIONS = 8
_MODALITIES = {"face": "face", "voice": "voice", "words": "words", "text": "words", "sound": "sound", "all": "scene"}


def questions(file: AnnotationFile, *, needs_media: bool = True) -> Imported:
    corpus = Corpus(file.uri.rpartition("/")[2], None)

    def convert(row: Row) -> Annotation:
        return corpus.annotation(
            media_name(row) if needs_media or any(map(row.optional, MEDIA_COLUMNS)) else "",
            question=row.text("question"),
            split=split_named(row.optional("split")),
            **choices(row),
            **span_fields(row.optional("start"), row.optional("end")),
        )

    required = ["|".join(MEDIA_COLUMNS), "question"] if needs_media else ["question"]
    return each_row(file, read_rows(file.uri, required), convert)


def choices(row: Row, index_column: str = "answer_index|answer_idx") -> dict[str, Any]:
    """`answer`, and for multiple choice `options` (a list, or columns a0, a1, ...) and `answer_index`."""
    listed = row.value("options")
    options = (
        [str(x) for x in listed] if isinstance(listed, list) else [row.optional(f"a{n}") for n in range(_MOST_OPTIONS)]
    )
    while options and not options[-1]:
        options.pop()
    if not options:
        return {"answer": row.optional("answer")}
    if len(options) < 2 or not all(options):
        raise InputError("one of its options is empty")
    column = next((name for name in index_column.split("|") if row.optional(name)), None)
    index = row.whole(column) if column else None
    if index is None and (answer := row.optional("answer")):
        letters = list(string.ascii_uppercase[: len(options)])
        if answer not in options and answer.upper() not in letters:
            raise InputError("its answer is not one of its options")
        index = options.index(answer) if answer in options else letters.index(answer.upper())
    if index is not None and not 0 <= index < len(options):
        raise InputError(f"the answer's index is {index}, but its options run from 0 to {len(options) - 1}")
    return {"options": options, "answer_index": index, "answer": None if index is None else options[index]}


def labels(file: AnnotationFile) -> Imported:
    """`file.columns` maps a field to the column that holds it, or to `=VALUE` for every row."""
    if unknown := set(file.columns) - set(_LABEL_FIELDS):
        raise InputError(f"`{min(unknown)}` cannot be mapped; the fields are {', '.join(_LABEL_FIELDS)}")
    columns = {field: field for field in _LABEL_FIELDS} | {"label": "label|emotion"} | file.columns
    columns["media"] = file.columns.get("media", "|".join(("media", *MEDIA_COLUMNS)))

    def column(row: Row, field: str) -> str:
        names = columns[field].split("|")
        return next((name for name in names if row.optional(name)), names[0])

    def cell(row: Row, field: str) -> str | None:
        return columns[field][1:] if columns[field].startswith("=") else row.optional(column(row, field))

    def convert(row: Row) -> Annotation | None:
        if (label := cell(row, "label")) is None:
            return None
        corpus = Corpus(cell(row, "credit") or file.uri.rpartition("/")[2], cell(row, "licence"))
        modality = _MODALITIES.get((cell(row, "modality") or "all").lower())
        if modality is None:
            raise InputError(f"the modality {cell(row, 'modality')!r} is not one of {', '.join(_MODALITIES)}")
        votes = [canonical_label(vote) for vote in label.replace(";", "|").split("|") if vote.strip()]
        quote = cell(row, "text") if modality == "words" else None
        if len(votes) > 1 and modality != "sound":
            item = corpus.votes(modality, {vote: votes.count(vote) for vote in votes}, quote=quote)
        else:
            item = corpus.label(modality, _cue_of(modality, votes), canonical_label(label), quote=quote)
        return corpus.annotation(
            row.name(column(row, "media")),
            labels=[item],
            person=cell(row, "person"),
            split=split_named(cell(row, "split")),
            **span_fields(cell(row, "start"), cell(row, "end")),
        )

    required = [columns[field] for field in {"media", "label", *file.columns} if not columns[field].startswith("=")]
    return each_row(file, read_rows(file.uri, sorted(required)), convert)


def _cue_of(modality: str, votes: list[str]) -> Cue:
    if modality == "sound":
        return Cue.EVENT
    return Cue.SENTIMENT if votes in ([Sentiment.POSITIVE], [Sentiment.NEGATIVE]) else Cue.EMOTION
