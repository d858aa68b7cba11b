"""Counts for the manifest, the card and the report. They add up across shards and stay small."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from gift.schemas.types import Clip, Record, Rejected

Tally = dict[str, dict[str, float]]


def tally_of(rows: Iterable[Clip | Record]) -> Tally:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        _count(row, counts)
    return add_tallies([{name: dict(values) for name, values in counts.items()}])


def _count(row: Clip | Record, counts: defaultdict[str, Counter[str]]) -> None:
    if isinstance(row, Clip):
        counts["clips"][row.media] += 1
        counts["milliseconds"][row.media] += round(1000 * row.seconds)
        counts["languages"][row.language or "none"] += 1
        counts["evidence"].update(f"{item.modality}: {item.cue}" for item in row.evidence)
        counts["corpora"].update(
            {f"{e.origin}; {e.licence or 'no licence stated'}" for e in row.evidence if e.labelled_by == "corpus"}
        )
    elif isinstance(row, Rejected):
        counts["rejected"][row.reason] += 1
    else:
        counts["records"][row.kind] += 1
        counts["tasks"][f"{row.kind}: {row.task}"] += 1
        counts["labelled by"][row.provenance.labelled_by] += 1
        if row.label and row.kind == "traits":
            counts["labels"][f"{row.task}: {row.label}"] += 1
        if row.options:
            counts["multiple choice"]["twins" if row.twin_group else "imported"] += 1
        if row.review:
            counts["reviewed"][row.review.verdict] += 1
        if row.provenance.corrections:
            counts["corrected"]["records"] += 1
        if origin := row.provenance.question_origin:
            counts["corpora"][f"{origin}; {row.provenance.licence or 'no licence stated'}"] += 1


def add_tallies(tallies: Iterable[Tally]) -> Tally:
    total: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for tally in tallies:
        for name, counts in tally.items():
            total[name].update(counts)
    return {name: dict(sorted(counts.items())) for name, counts in sorted(total.items()) if counts}
