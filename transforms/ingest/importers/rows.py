"""What every importer shares: the file to read, and one failure line for one bad row."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from gift.runtime.errors import InputError
from gift.schemas.cues import Cue
from gift.schemas.labels import Sentiment, canonical_label
from gift.schemas.types import Evidence, Failure, Share
from gift.transforms.elements import Annotation
from gift.transforms.ingest.text.encoding import MAX_TABLE_BYTES, Text, read_text
from gift.transforms.ingest.text.table_rows import Row
from gift.transforms.ingest.text.tables import Table
from gift.transforms.ingest.text.times import parse_time

MAX_TEXT = 8000
START_COLUMNS = "start|start_s|start_sec|start_seconds|start_time|start_time_s"
END_COLUMNS = START_COLUMNS.replace("start", "end")
Imported = Iterator[Annotation | Failure]


class AnnotationFile(Struct, frozen=True):
    format: str
    uri: str
    columns: dict[str, str] = {}
    encoding: str | None = None

    def table(self, required: Sequence[str], uri: str | None = None) -> Table:
        return Table(uri or self.uri, required, self.encoding)

    def text(self, uri: str | None = None) -> Text:
        return read_text(uri or self.uri, MAX_TABLE_BYTES, self.encoding)


class Corpus(Struct, frozen=True):
    credit: str
    licence: str | None

    def annotation(self, media: str, **fields: Any) -> Annotation:
        for name in ("question", "answer"):
            if len(fields.get(name) or "") > MAX_TEXT:
                raise InputError(f"the {name} is over {MAX_TEXT} characters long")
        return Annotation(media=media, origin=self.credit, licence=self.licence, **fields)

    def label(self, modality: Any, cue: Cue, label: str, **fields: Any) -> Evidence:
        """It takes the times of its annotation's clip."""
        credit: dict[str, Any] = {"origin": self.credit, "labelled_by": "corpus", "licence": self.licence}
        return Evidence(0, 0, modality=modality, cue=cue, label=label, **credit, **fields)

    def votes(self, modality: Any, counts: Mapping[str, float], **fields: Any) -> Evidence:
        """An emotion or a sentiment, with the raters' disagreement kept. A tie has no winner, so it names them all."""
        total = sum(counts.values())
        if total <= 0 or min(counts.values()) < 0:
            raise InputError("it has no usable votes")
        ranked = sorted(counts.items(), key=lambda vote: (-vote[1], vote[0]))
        shares = [Share(canonical_label(label), round(count / total, 3)) for label, count in ranked if count]
        top = [share for share in shares if share.probability == shares[0].probability]
        is_sentiment = any(share.label in (Sentiment.POSITIVE, Sentiment.NEGATIVE) for share in shares)
        cue = Cue.SENTIMENT if is_sentiment and all(share.label in list(Sentiment) for share in shares) else Cue.EMOTION
        label, confidence = " or ".join(share.label for share in top), min(1.0, len(top) * top[0].probability)
        return self.label(modality, cue, label, confidence=confidence, distribution=shares, **fields)


def each_row(file: AnnotationFile, rows: Iterable[Row], convert: Callable[[Row], Annotation | None]) -> Imported:
    for row in rows:
        try:
            if annotation := convert(row):
                yield annotation
        except InputError as error:
            yield Failure(file.uri, "import", f"{row.place}: {error}")
    if isinstance(rows, Table):
        yield from rows.notices


def row_span(row: Row) -> dict[str, Any]:
    return span_fields(row.optional(START_COLUMNS), row.optional(END_COLUMNS))


def span_fields(start: object, end: object) -> dict[str, Any]:
    begins, ends = parse_time(start), parse_time(end)
    if ends is not None and ends <= (begins or 0):
        raise InputError(f"the end ({ends:g} s) is not after the start ({begins or 0:g} s)")
    return {"start": begins, "end": ends}
