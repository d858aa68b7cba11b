"""Users' own questions and labels, in any table."""

import re

from gift.runtime.errors import InputError
from gift.schemas.cues import Cue
from gift.schemas.labels import Sentiment, canonical_label
from gift.transforms.elements import Annotation
from gift.transforms.engine.notices import Notice
from gift.transforms.ingest.importers.options import choices
from gift.transforms.ingest.importers.rows import (
    END_COLUMNS,
    START_COLUMNS,
    AnnotationFile,
    Corpus,
    Imported,
    each_row,
    row_span,
    span_fields,
)
from gift.transforms.ingest.listing import MEDIA_COLUMNS, media_name
from gift.transforms.ingest.splits import split_named
from gift.transforms.ingest.text.table_rows import Row
from gift.transforms.ingest.text.times import BLANKS

_LABEL_FIELDS = ("media", "label", "modality", "start", "end", "person", "split", "text", "credit", "licence")
_QUESTION_FIELDS = ("video", "question", "answer", "options", "answer_index", "start", "end", "split")
_MODALITIES = {"face": "face", "voice": "voice", "words": "words", "text": "words", "sound": "sound", "all": "scene"}


def questions(file: AnnotationFile, *, needs_media: bool = True) -> Imported:
    corpus = Corpus(file.uri.rpartition("/")[2], None)

    def convert(row: Row) -> Annotation:
        return corpus.annotation(
            media_name(row) if needs_media or any(map(row.optional, MEDIA_COLUMNS)) else "",
            question=row.text("question"),
            split=split_named(row.optional("split")),
            **choices(row),
            **row_span(row),
        )

    required = ["|".join(MEDIA_COLUMNS), "question"] if needs_media else ["question"]
    table = file.table(required)
    yield from each_row(file, table, convert)
    yield from table.unused_columns(", ".join(_QUESTION_FIELDS))


def labels(file: AnnotationFile) -> Imported:
    """`file.columns` maps a field to the column that holds it, or to `=VALUE` for every row."""
    if unknown := set(file.columns) - set(_LABEL_FIELDS):
        raise InputError(f"`{min(unknown)}` cannot be mapped; the fields are {', '.join(_LABEL_FIELDS)}")
    columns = {field: field for field in _LABEL_FIELDS} | {"start": START_COLUMNS, "end": END_COLUMNS}
    columns |= {"label": "label|emotion", "media": "|".join(("media", *MEDIA_COLUMNS))} | file.columns

    unlabelled: list[str] = []

    def cell(row: Row, field: str) -> str | None:
        return columns[field][1:] if columns[field].startswith("=") else row.optional(columns[field])

    def convert(row: Row) -> Annotation | None:
        label = cell(row, "label") or ""
        votes = [canonical_label(vote) for vote in re.split("[|;,]", label) if vote.strip().lower() not in BLANKS]
        if not votes:
            unlabelled.append(row.place)
            return None
        if re.fullmatch(r"[-+\d.,|; ]+", label):
            raise InputError(f"the label {label!r} is a number; write what it stands for")
        corpus = Corpus(cell(row, "credit") or file.uri.rpartition("/")[2], cell(row, "licence"))
        modality = _MODALITIES.get((cell(row, "modality") or "all").lower())
        if modality is None:
            raise InputError(f"the modality {cell(row, 'modality')!r} is not one of {', '.join(_MODALITIES)}")
        quote = cell(row, "text") if modality == "words" else None
        if len(votes) > 1 and modality != "sound":
            item = corpus.votes(modality, {vote: votes.count(vote) for vote in votes}, quote=quote)
        else:
            item = corpus.label(
                modality,
                _cue_of(modality, votes),
                canonical_label(label) if modality == "sound" else votes[0],
                quote=quote,
            )
        return corpus.annotation(
            row.name(columns["media"]),
            labels=[item],
            person=cell(row, "person"),
            split=split_named(cell(row, "split")),
            **span_fields(cell(row, "start"), cell(row, "end")),
        )

    required = [columns[field] for field in {"media", "label", *file.columns} if not columns[field].startswith("=")]
    table = file.table(sorted(required))
    yield from each_row(file, table, convert)
    if unlabelled:
        yield Notice(file.uri, "import", f"{len(unlabelled)} rows have no label, from {unlabelled[0]} on", "ignored")
    yield from table.unused_columns(f"{', '.join(_LABEL_FIELDS)}, and --column maps others to those")


def _cue_of(modality: str, votes: list[str]) -> Cue:
    if modality == "sound":
        return Cue.EVENT
    return Cue.SENTIMENT if votes in ([Sentiment.POSITIVE], [Sentiment.NEGATIVE]) else Cue.EMOTION
