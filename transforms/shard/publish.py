"""Swaps a finished set of shards in for the last one, with no rename that has to be atomic."""

import re
from collections.abc import Collection, Mapping

import msgspec

from gift.runtime import storage
from gift.schemas.types import KINDS, SPLITS, TABLE_FOLDERS, Manifest
from gift.transforms.engine.store import Store
from gift.transforms.shard.parquet import staged_name

_SHARD_PATH = (
    rf"(?:records/(?:{'|'.join(KINDS)})|clips|rejected)/(?:{'|'.join(SPLITS)})-\d{{5}}-[0-9a-f]{{10}}\.parquet"
)


def is_shard_path(path: str) -> bool:
    """Whether gift would give a file this path within a dataset. It deletes no other."""
    return bool(re.fullmatch(_SHARD_PATH, path))


def publish(
    out: str, store: Store, manifest: Manifest, files: Mapping[str, bytes], batch_keys: Collection[str]
) -> None:
    """New shards have new names, so the old manifest stays whole until the new one replaces it. Then old ones go."""
    staged = {file.path for file in storage.walk(store.uri("staged"))}
    for shard in manifest.files:
        if (uri := store.uri(staged_name(shard.path))) in staged:
            storage.move(uri, storage.join(out, shard.path))
    for name, data in files.items():
        storage.write(storage.join(out, name), data)
    storage.write(storage.join(out, "manifest.json"), msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    current = {shard.path for shard in manifest.files}
    found = (
        file.path.removeprefix(f"{out}/") for name in TABLE_FOLDERS for file in storage.walk(storage.join(out, name))
    )
    storage.delete([storage.join(out, path) for path in found if is_shard_path(path) and path not in current])
    store.delete_named("batches", "[0-9a-f]{16}", keep=set(batch_keys))
    discard_staged(store)


def discard_staged(store: Store) -> None:
    store.delete_named("staged", _SHARD_PATH)
