"""`python -m benchmarks.records [DIR]`. Without DIR, it builds the scenes first."""

from collections import Counter
from pathlib import Path

import click

from benchmarks.records import scenes
from benchmarks.records.judgements import OF_THE_RULES, read_judgements
from benchmarks.records.packets import drawn
from benchmarks.shared import print_table, scratch
from gift import Dataset
from gift.runtime.statistics import proportion


def counted(dataset: Dataset, side: str) -> dict[str, object]:
    clips = {clip.clip_id: clip for clip in dataset.clips() if scenes.side_of(clip.source_uri) == side}
    joint = [record for record in dataset.records("joint") if record.clip_id in clips]
    records = [record for record in joint if not record.options]
    owners = {item.id: (item.person, item.toward) for clip in clips.values() for item in clip.evidence}
    people = [{person for name in record.evidence_ids for person in owners[name] if person} for record in records]
    tasks = Counter(record.task for record in records)
    return {
        "scenes": side,
        "open": len(records),
        "a minute": f"{60 * len(records) / sum(clip.seconds for clip in clips.values()):.1f}",
        "multiple choice": len(joint) - len(records),
        "tasks": len(tasks),
        "commonest": "{}, {:.0%}".format(*next((task, count / len(records)) for task, count in tasks.most_common())),
        "cite two people": proportion(sum(len(cited) > 1 for cited in people), len(people)),
    }


def judged(dataset: Dataset, side: str) -> dict[str, object]:
    by_id = read_judgements(OF_THE_RULES)
    records = drawn(dataset, side)
    rows = [by_id[record.id] for record in records if record.id in by_id]
    truths = [row.is_true for row in rows if row.is_true is not None]
    return {
        "scenes": side,
        "judged": f"{len(rows)} of {len(records)}",
        "true": proportion(sum(truths), len(truths)),
        "cannot be judged": proportion(len(rows) - len(truths), len(rows)),
        "unclear who": proportion(sum(not row.is_clear_who for row in rows), len(rows)),
        "worth asking": proportion(sum(row.is_worth_asking for row in rows), len(rows)),
    }


@click.command(help=__doc__)
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(exists=True, path_type=Path))
def main(folder: Path | None) -> None:
    if folder is None:
        scenes.build(folder := scratch("records") / "dataset", scenes.videos())
    dataset = Dataset(folder)
    print_table([counted(dataset, side) for side in scenes.SIDES])
    print_table([judged(dataset, side) for side in scenes.SIDES])


if __name__ == "__main__":
    main()
