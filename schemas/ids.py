"""How stored things are named."""

from collections.abc import Iterable

from gift.runtime.hashing import digest
from gift.schemas.types import Shard


def dataset_checksum(shards: Iterable[Shard]) -> str:
    return digest([(shard.path, shard.sha256) for shard in shards])


def source_of(clip_id: str) -> str:
    return clip_id.partition("-")[0]
