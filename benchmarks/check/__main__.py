"""`python -m benchmarks.check DIR`, on the dataset that `benchmarks.records` builds."""

import json
from collections import defaultdict
from pathlib import Path

import click

import gift
from benchmarks.records.scenes import SIDES
from benchmarks.shared import print_table, scratch
from gift.runtime.statistics import proportion

STATEMENTS = Path(__file__).with_name("statements")


def verdicts_by_kind(dataset: str, side: str, *, shows_each: bool) -> dict[str, list[str]]:
    rows = [json.loads(line) for line in (STATEMENTS / f"{side}.jsonl").read_text("utf-8").splitlines()]
    table = scratch("check") / f"{side}.jsonl"
    named = [{"video": Path(row["video"]).name, "response": row["response"]} for row in rows]
    table.write_text("".join(f"{json.dumps(row)}\n" for row in named))
    verdicts = defaultdict(list)
    for row, checked in zip(rows, gift.check(dataset, table), strict=True):
        if checked.error:
            raise click.ClickException(checked.error)
        for kind in ["true"] if row["is_true"] else ["false", f"false: {row['fault']}"]:
            verdicts[kind].append(checked.verdict)
        if shows_each:
            print(row["fault"] or "true", checked.verdict, checked.video, checked.response, sep=" | ")
    return dict(sorted(verdicts.items()))


@click.command(help=__doc__)
@click.argument("dataset", metavar="DIR")
@click.option("--side", "sides", type=click.Choice(SIDES), multiple=True, default=SIDES)
@click.option("--each", "shows_each", is_flag=True, help="Print every statement's verdict.")
def main(dataset: str, sides: tuple[str, ...], shows_each: bool) -> None:
    rows = []
    for side in sides:
        for kind, own in verdicts_by_kind(dataset, side, shows_each=shows_each).items():
            shares = {verdict: proportion(own.count(verdict), len(own)) for verdict in ("supported", "contradicted")}
            rows.append({"scenes": side, "statements": kind, "count": len(own), **shares})
    print_table(rows)


if __name__ == "__main__":
    main()
