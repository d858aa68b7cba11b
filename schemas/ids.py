"""How stored things are named."""

from collections.abc import Iterable

from gift.runtime.hashing import digest
from gift.schemas.types import Shard, Span, Timed

SOURCE_ID_LENGTH = 20


def dataset_checksum(shards: Iterable[Shard]) -> str:
    return digest([(shard.path, shard.sha256) for shard in shards])


def clip_id_of(source_id: str, span: Timed) -> str:
    return f"{source_id}-{round(span.start * 1000):08d}-{round(span.end * 1000):08d}"


def span_of(clip_id: str) -> Span:
    _, start, end = clip_id.split("-")
    return Span(int(start) / 1000, int(end) / 1000)


def source_of(clip_id: str) -> str:
    return clip_id.partition("-")[0]


def choice_form_id(record_id: str) -> str:
    """The id of the multiple-choice form that a twin has beside its open one."""
    return digest(record_id, "choice", length=20)
