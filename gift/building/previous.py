"""What an output folder holds before a run changes it."""

import msgspec

from gift.review.log import read_if_present, read_log, saved_subjects
from gift.review.source_rows import read_sources
from gift.runtime import storage
from gift.runtime.errors import GiftError
from gift.schemas.dataset import Dataset, NewerFormat
from gift.schemas.reasons import Reason
from gift.schemas.reviews import FORGOTTEN_FILE, REVIEW_FILE, SUBJECT_FILE, SavedSubject, judgements


def previous_dataset(out: str) -> Dataset | None:
    """None where there is none, or its manifest is damaged: a build repairs that."""
    if not storage.exists(storage.join(out, "manifest.json")):
        return None
    try:
        return Dataset(out)
    except NewerFormat:
        raise
    except GiftError:
        return None


def forgotten_sources(out: str) -> frozenset[str]:
    return frozenset(read_if_present(storage.join(out, FORGOTTEN_FILE)).decode("utf-8-sig").split())


def save_subjects(dataset: Dataset, out: str) -> None:
    """Format 1's decisions name a record by id alone. What they were about is saved while the record is still there."""
    bare = [decision for decision in judgements(read_log(out)) if decision.subject is None]
    try:
        sources = read_sources(dataset, {decision.source_id for decision in bare})
        found = [
            SavedSubject(decision.record_id, decision.source_id, source.subject(decision.record_id))
            for decision in bare
            if (source := sources.get(decision.source_id)) and decision.record_id in source.rows
        ]
    except GiftError:  # The shards are damaged. After their repair, any decision without a record is counted.
        return
    if found:
        lines = msgspec.json.Encoder().encode_lines([*saved_subjects(out), *found])
        storage.write(storage.join(out, SUBJECT_FILE), lines)


def lost_log_notices(dataset: Dataset, out: str) -> list[str]:
    counts = dataset.manifest.counts
    reviewed = sum(counts.get("reviewed", {}).values()) + counts.get("rejected", {}).get(Reason.REVIEW, 0)
    if not reviewed or read_log(out):
        return []
    return [f"{REVIEW_FILE} is missing or empty, so {reviewed:,.0f} reviewed records are as generated again."]
