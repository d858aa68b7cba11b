"""What review has found."""

from collections import Counter
from typing import NamedTuple

from gift.review.corrected import CorrectedDataset
from gift.review.findings import Agreement, agreements, by_record, reviewable, sample_order, true_share
from gift.review.standing import Standing
from gift.runtime.statistics import Estimate
from gift.schemas.corrections import Correction, latest_lines
from gift.schemas.dataset import Dataset
from gift.schemas.reviews import Decision, precedence


class Reviewed(NamedTuple):
    """`verdicts` counts records; `pending` and `changed` are as in Standing."""

    verdicts: Counter[str]
    reviewers: int
    true_share: Estimate
    agreements: list[Agreement]
    pending: int
    changed: int
    unplaced: list[Decision]
    corrections: list[tuple[Correction, str]]


def reviewed(dataset: Dataset) -> Reviewed:
    standing, corrected = Standing(dataset), CorrectedDataset(dataset)
    placed = [decision for decision in standing.decisions if decision.record_id in standing.homes]
    decided = by_record(placed, standing.homes)
    states, latest = corrected.states(), latest_lines(corrected.log)
    return Reviewed(
        verdicts=Counter(max(own, key=precedence).verdict for own in decided.values()),
        reviewers=len({decision.by for decision in placed}),
        true_share=true_share(sample_order(reviewable(dataset)) if decided else [], decided),
        agreements=agreements(decided),
        pending=len(standing.pending),
        changed=len(standing.changed),
        unplaced=standing.unplaced,
        corrections=[(correction, states[name]) for name, correction in latest.items() if name in states],
    )
