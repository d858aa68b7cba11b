"""What review has found: the share of records that are true, and how far reviewers agree."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from gift.runtime.hashing import fraction
from gift.runtime.statistics import Estimate, proportion
from gift.schemas.dataset import Dataset
from gift.schemas.ids import choice_form_id
from gift.schemas.reasons import Reason
from gift.schemas.reviews import Decision
from gift.transforms.decisions.placing import own_text

ByRecord = Mapping[str, Sequence[Decision]]


class Agreement(Struct, frozen=True):
    """On whether a record is true, over those that both judged. Cohen's kappa is None if neither ever varied."""

    reviewers: tuple[str, str]
    share: Estimate
    kappa: float | None


def reviewable(dataset: Dataset) -> pa.Table:
    """What a person rejected stays in view, so that they can take it back."""
    tables = []
    for shard in dataset.shards() + dataset.shards("rejected"):
        table = dataset.table(shard)
        if shard.table == "rejected":
            table = table.filter(pc.equal(table["reason"], Reason.REVIEW.value)).drop_columns(["reason", "detail"])
        tables.append(table)
    return pa.concat_tables(tables).combine_chunks()


def sample_order(records: pa.Table) -> list[str]:
    """A fixed random order. A twin's multiple-choice form says what its open form says, and is left out."""
    is_choice_form = pc.and_(pc.is_valid(records["twin_group"]), pc.is_valid(records["options"]))
    return sorted(
        records["id"].filter(pc.invert(is_choice_form)).to_pylist(), key=lambda name: fraction("review", name)
    )


def by_record(decisions: Iterable[Decision], homes: Mapping[str, str]) -> dict[str, list[Decision]]:
    grouped = defaultdict(list)
    for decision in decisions:
        grouped[homes.get(decision.record_id, decision.record_id)].append(decision)
    return dict(grouped)


def finds_true(decision: Decision) -> bool:
    """A record that needed an edit was not true as generated."""
    edit = own_text(decision)
    return decision.verdict == "accepted" or (decision.verdict == "edited" and not (edit.instruction or edit.response))


def true_share(order: Sequence[str], decided: ByRecord) -> Estimate:
    """Of the random order, up to its first record that nobody has judged.

    Whatever led someone to a record, its place in the order is chance. So one that was judged earlier counts when
    the sample reaches it, and not before.
    """
    both_forms = ([*decided.get(name, ()), *decided.get(choice_form_id(name), ())] for name in order)
    reached = list(itertools.takewhile(bool, both_forms))
    while len(order) > len(reached) > 0 and not any(decision.sampled for decision in reached[-1]):
        reached.pop()
    return proportion(sum(all(map(finds_true, own)) for own in reached), len(reached))


def is_disputed(decisions: Sequence[Decision]) -> bool:
    return len(set(map(finds_true, decisions))) > 1


def agreements(decided: ByRecord) -> list[Agreement]:
    pairs = defaultdict(list)
    for decisions in decided.values():
        found = {decision.by: finds_true(decision) for decision in decisions if decision.by}
        for one, other in itertools.combinations(sorted(found), 2):
            pairs[one, other].append((found[one], found[other]))
    return [_agreement(reviewers, own) for reviewers, own in sorted(pairs.items())]


def _agreement(reviewers: tuple[str, str], pairs: Sequence[tuple[bool, bool]]) -> Agreement:
    share = proportion(sum(one == other for one, other in pairs), len(pairs))
    first, second = (sum(own) / len(pairs) for own in zip(*pairs, strict=True))
    by_chance = first * second + (1 - first) * (1 - second)
    return Agreement(reviewers, share, (share.value - by_chance) / (1 - by_chance) if by_chance < 1 else None)
