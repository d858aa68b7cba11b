"""`python -m benchmarks.check DIR`, on the dataset that `benchmarks.records` builds."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

import click
import numpy as np

import gift
from benchmarks.check.cases import Statement, statements
from benchmarks.check.other_ways import scores
from benchmarks.records.scenes import SIDES
from benchmarks.shared import print_table, scratch
from gift.checking import Checked
from gift.runtime.statistics import proportion

_MOST_FALSE_SUPPORTED = 0.03


def checked_rows(dataset: str, cases: Sequence[Statement]) -> list[Checked]:
    table = scratch("check") / "statements.jsonl"
    table.write_text("".join(f"{json.dumps({'video': case.source, 'response': case.response})}\n" for case in cases))
    rows = gift.check(dataset, table)
    if errors := [row.error for row in rows if row.error]:
        raise click.ClickException(errors[0])
    return rows


def by_kind(side: str, cases: Sequence[Statement], checked: Sequence[Checked]) -> Iterator[dict[str, object]]:
    verdicts = defaultdict(list)
    for case, row in zip(cases, checked, strict=True):
        for kind in ["true"] if case.is_true else ["false", f"false: {case.fault}"]:
            verdicts[kind].append(row.verdict)
    for kind, own in sorted(verdicts.items()):
        shares = {verdict: proportion(own.count(verdict), len(own)) for verdict in ("supported", "contradicted")}
        yield {"scenes": side, "statements": kind, "count": len(own), **shares}


def compared(dataset: str, checked: dict[str, list[Checked]]) -> Iterator[dict[str, object]]:
    """A score's threshold is the lowest that meets the target for false statements on the tuning scenes."""
    scored = {side: scores(dataset, statements(side), checked[side]) for side in SIDES}
    truth = {side: np.array([case.is_true for case in statements(side)]) for side in SIDES}
    for way, tuning in scored["tuning"].items():
        is_a_verdict = set(tuning) <= {0, 1}
        threshold = 0 if is_a_verdict else np.quantile(tuning[~truth["tuning"]], 1 - _MOST_FALSE_SUPPORTED)
        for side in SIDES:
            passed = scored[side][way] > threshold
            true, false = passed[truth[side]], passed[~truth[side]]
            yield {
                "way": way,
                "scenes": side,
                "true supported": proportion(int(true.sum()), len(true)),
                "false supported": proportion(int(false.sum()), len(false)),
            }


@click.command(help=__doc__)
@click.argument("dataset", metavar="DIR")
@click.option("--other-ways", is_flag=True, help="Also measure three other ways to check a statement.")
def main(dataset: str, other_ways: bool) -> None:
    checked = {side: checked_rows(dataset, statements(side)) for side in SIDES}
    print_table([row for side in SIDES for row in by_kind(side, statements(side), checked[side])])
    if other_ways:
        print_table(list(compared(dataset, checked)))


if __name__ == "__main__":
    main()
