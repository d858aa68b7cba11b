"""Changes a finished dataset's rows in its shards. It needs neither the videos nor the cache."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from gift.building.card_file import CARD_FILE, updated_card
from gift.pipelines.plan import work_store
from gift.schemas.dataset import Dataset
from gift.schemas.ids import dataset_checksum
from gift.schemas.types import FORMAT_VERSION, Clip, Manifest, Record, Rejected, Shard
from gift.transforms.shard.parquet import stage_rows
from gift.transforms.shard.publish import publish
from gift.transforms.shard.tally import Tally, add_tallies, tally_of

Row = Clip | Record
Change = Callable[[Row], Row | None]  # Gives the row itself to keep it, and None to remove it.
_NO_MEDIA: dict[str, object] = {"frames": [], "embeddings": [], "audio": None, "preview": None}


def staged_change(dataset: Dataset, out: str, change: Change) -> Manifest:
    """Writes the shards that change into the work folder, and gives the manifest that they will have."""
    is_migrated = dataset.manifest.format_version < FORMAT_VERSION  # Then all do: readers need one schema a table.
    shards: list[Shard] = []
    tallies: list[Tally] = []
    for (_, stem), members in itertools.groupby(sorted(dataset.manifest.files, key=_batch_of), _batch_of):
        batch = list(members)
        if is_migrated or any(change(row) is not row for row in _rows(dataset, batch, with_media=False)):
            changed = filter(None, map(change, _rows(dataset, batch, with_media=True)))
            batch, tally = stage_rows(stem, batch[0].split, changed, work_store(out))
        else:
            tally = tally_of(_rows(dataset, batch, with_media=False))
        shards += batch
        tallies.append(tally)
    shards.sort(key=lambda shard: shard.path)
    checksum = dataset_checksum(shards)
    return replace(
        dataset.manifest, format_version=FORMAT_VERSION, checksum=checksum, counts=add_tallies(tallies), files=shards
    )


def publish_change(dataset: Dataset, out: str, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    card = updated_card(out, manifest, dataset.manifest)
    publish(out, work_store(out), manifest, {CARD_FILE: card.encode(), **files}, [])


def _batch_of(shard: Shard) -> tuple[bool, str]:
    """The record tables of one stem hold the same clips' records, so a row can move between them."""
    return shard.table == "clips", shard.path.rpartition("/")[2].rpartition("-")[0]


def _rows(dataset: Dataset, shards: Sequence[Shard], *, with_media: bool) -> Iterator[Row]:
    for shard in shards:
        if shard.table == "clips":
            columns = [name for name in Clip.__struct_fields__ if with_media or name not in _NO_MEDIA]
            yield from (msgspec.convert(_NO_MEDIA | row, Clip) for row in dataset.rows([shard], columns))
        else:
            kind = Rejected if shard.table == "rejected" else Record
            yield from (msgspec.convert(row, kind) for row in dataset.rows([shard]))
