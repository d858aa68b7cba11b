"""Puts people's decisions into the shards where a build cannot run, for want of the videos or the work folder."""

import time
from collections.abc import Callable

from gift.building.lease import leased
from gift.building.ownership import check_output
from gift.building.previous import save_subjects
from gift.building.rewriting import Row, publish_change, staged_change
from gift.building.summary import Summary, with_review_counts
from gift.pipelines.plan import work_store
from gift.review.corrected import CorrectedDataset
from gift.review.standing import Standing
from gift.schemas.dataset import Dataset
from gift.schemas.types import Record


def apply_reviews(out: str, why_no_build: str, on_published: Callable[[], object]) -> Summary:
    began = time.monotonic()
    check_output(out)
    with leased(work_store(out)) as confirm_lease:
        dataset = Dataset(out)
        save_subjects(dataset, out)
        standing = Standing(dataset)

        def reviewed(row: Row) -> Row:
            return standing.pending.get(row.id, row) if isinstance(row, Record) else row

        if standing.pending:
            manifest = staged_change(dataset, out, reviewed)
            confirm_lease()
            publish_change(dataset, out, manifest, {})
            on_published()
    dataset = Dataset(out)
    summary = Summary(
        out,
        "shard",
        time.monotonic() - began,
        stages={},
        failures=sum(1 for _ in dataset.failures()),
        counts=dataset.manifest.counts,
        notices=[f"Only the review decisions were applied, since {why_no_build}."],
    )
    return with_review_counts(summary, standing, CorrectedDataset(dataset))
