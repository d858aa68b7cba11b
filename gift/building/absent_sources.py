"""Stops a rebuild that would lose most of a dataset, as when a drive is not mounted or the folder is another."""

import contextlib
from collections.abc import Collection, Mapping

from gift.building.summary import some_of
from gift.pipelines.plan import Plan
from gift.runtime import storage
from gift.runtime.errors import GiftError
from gift.schemas.dataset import Dataset
from gift.transforms.ingest.identify import content_id
from gift.transforms.ingest.listing import Listed, list_files

Sources = Mapping[str, str]  # Each source's uri, by its id.


class SourcesAbsent(GiftError):
    def __init__(self, absent: Collection[str], total: int, out: str) -> None:
        self.cause = f"{len(absent)} of the {total} sources are missing or cannot be used: {some_of(sorted(absent))}"
        super().__init__(
            f"{self.cause}. The dataset in {out} is as it was. "
            "Bring them back, or give --drop-missing to build it without them."
        )


def sources_of(dataset: Dataset, forgotten: Collection[str]) -> Sources:
    found: dict[str, str] = {}
    for shard in dataset.shards("clips"):
        with contextlib.suppress(GiftError):  # A build is how a lost or damaged shard is repaired.
            found |= {row["source_id"]: row["source_uri"] for row in dataset.rows([shard], ["source_id", "source_uri"])}
    return {source_id: uri for source_id, uri in found.items() if source_id not in forgotten}


def dropped_sources(before: Sources, after: Sources) -> list[str]:
    """A file that was moved, or changed where it lies, is not dropped."""
    uris = set(after.values())
    return sorted(uri for source_id, uri in before.items() if source_id not in after and uri not in uris)


def require_most(before: Sources, absent: Collection[str], out: str) -> None:
    if _are_most(len(absent), before):
        raise SourcesAbsent(absent, len(before), out)


def require_most_listed(before: Sources, plan: Plan, out: str) -> None:
    """From the listing alone, so that the wrong folder is not built for hours first."""
    if not before:
        return
    listed = _listed_files(plan, out)
    unlisted = {source_id: uri for source_id, uri in before.items() if uri not in listed}
    if not _are_most(len(unlisted), before):
        return
    new_files = listed - set(before.values())
    if storage.is_local(plan.source):  # They may have been moved or renamed.
        for uri in filter(storage.stat, sorted(new_files)):
            with contextlib.suppress(OSError):
                unlisted.pop(content_id(uri), None)
            if not _are_most(len(unlisted), before):
                return
    elif not _are_most(len(unlisted) - len(new_files), before):
        return  # Only their content can tell, and the workers read that.
    require_most(before, unlisted.values(), out)


def _are_most(count: int, sources: Sources) -> bool:
    return 2 * count > len(sources)


def _listed_files(plan: Plan, out: str) -> set[str]:
    if storage.is_local(plan.source) and not storage.exists(plan.source) and not set("*?[") & set(plan.source):
        return set()
    items = list_files(plan.source, plan.not_sources(out), plan.settings.ingest.encoding)
    uris = {item.uri for item in items if isinstance(item, Listed) and not item.is_companion}
    return {uri for uri in uris if not storage.is_local(uri) or storage.exists(uri)}  # A manifest lists what is gone.
