"""Swaps a finished set of shards in for the last one, with no rename that has to be atomic."""

from collections.abc import Sequence

import msgspec

from gift.runtime import storage
from gift.schemas.types import Manifest
from gift.transforms.engine.store import Store
from gift.transforms.shard.parquet import staged_name

_TABLES = ("records", "clips", "rejected")


def publish(out: str, store: Store, manifest: Manifest, files: dict[str, bytes], batch_keys: Sequence[str]) -> None:
    """New shards have new names, so the old manifest stays whole until the new one replaces it. Then old ones go."""
    staged = {file.path for file in storage.walk(store.uri("staged"))}
    for shard in manifest.files:
        if (uri := store.uri(staged_name(shard.path))) in staged:
            storage.move(uri, storage.join(out, shard.path))
    for name, data in (files | {"manifest.json": msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"}).items():
        storage.write(storage.join(out, name), data)
    current = {storage.join(out, shard.path) for shard in manifest.files} | {
        store.uri("batches", k) for k in batch_keys
    }
    folders = [*(storage.join(out, table) for table in _TABLES), store.uri("batches")]
    found = [file.path for folder in folders for file in storage.walk(folder)]
    storage.delete([p for p in found if p not in current and (p.endswith(".parquet") or p.startswith(store.root))])
    storage.delete_tree(store.uri("staged"))
