"""`python -m benchmarks.proposals packets|score|tokens`. The method is in docs/figures.md."""

import json
from collections import Counter
from pathlib import Path

import click
import msgspec
from transformers import AutoTokenizer

from benchmarks.proposals.other_ways import WAYS
from benchmarks.records import scenes
from benchmarks.records.judgements import Judgement, read_judgements
from benchmarks.records.packets import write_packets
from benchmarks.shared import print_table
from gift import Dataset
from gift.runtime.hashing import fraction
from gift.runtime.statistics import proportion
from gift.schemas.tasks import Task
from gift.schemas.types import Record

_EXISTING = click.Path(exists=True, path_type=Path)


def proposals(dataset: Dataset) -> list[Record]:
    """Kept or not, in an order that does not tell which."""
    records = [*dataset.records("joint"), *dataset.rejected()]
    own = [record for record in records if record.provenance.asked_by == "model" and record.task != Task.PROPOSALS]
    return sorted((record for record in own if not record.options), key=lambda record: fraction("judged", record.id))


def _row(
    name: str, records: list[Record], judgements: dict[str, Judgement], way: str = "as built"
) -> dict[str, object]:
    judged = [(WAYS[way](record), judgements[record.id]) for record in records]
    kept = [judgement for is_kept, judgement in judged if is_kept]

    def share(flags: list[bool]) -> str:
        return f"{sum(flags)} of {len(flags)}: {proportion(sum(flags), len(flags))}"

    return {
        "scenes": name,
        "proposals true": share([own.is_true for _, own in judged if own.is_true is not None]),
        "true ones kept": share([is_kept for is_kept, own in judged if own.is_true]),
        "false ones kept": share([is_kept for is_kept, own in judged if own.is_true is False]),
        "kept: true": share([own.is_true for own in kept if own.is_true is not None]),
        "cannot be judged": share([own.is_true is None for own in kept]),
        "unclear who": share([not own.is_clear_who for own in kept]),
        "worth asking": share([own.is_worth_asking for own in kept]),
    }


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command(help="What a judge is shown: every proposal, with no sign of its verdict.")
@click.argument("dataset", metavar="DIR")
@click.argument("folder", type=click.Path(path_type=Path))
def packets(dataset: str, folder: Path) -> None:
    built = Dataset(dataset)
    write_packets(built, proposals(built), folder)


@main.command(help="The judged proposals, and how many of a dataset of planted errors are kept.")
@click.argument("dataset", metavar="DIR")
@click.argument("judgements", type=_EXISTING)
@click.option("--planted", metavar="DIR", help="The same build, from replies in which every record has an error.")
def score(dataset: str, judgements: Path, planted: str | None) -> None:
    built, judged = Dataset(dataset), read_judgements(judgements)
    sides = {clip.clip_id: scenes.side_of(clip.source_uri) for clip in built.clips()}
    records = proposals(built)
    rows = [_row(side, [own for own in records if sides[own.clip_id] == side], judged) for side in scenes.SIDES]
    print_table([*rows, _row("all", records, judged)])
    print_table([_row(f"all: {way}", records, judged, way) for way in WAYS])
    print(Counter(getattr(record, "reason", "kept") for record in records))
    if planted:
        fates = Counter(getattr(record, "reason", "kept") for record in proposals(Dataset(planted)))
        print(f"Planted errors kept: {proportion(fates['kept'], fates.total())} {fates}")


@main.command(help="The text tokens of the requests and replies in these folders.")
@click.argument("tokenizer")
@click.argument("folders", nargs=-1, type=_EXISTING)
def tokens(tokenizer: str, folders: tuple[Path, ...]) -> None:
    encode, totals = AutoTokenizer.from_pretrained(tokenizer).encode, Counter[str]()
    for request in (request for folder in folders for request in folder.iterdir()):
        totals.update(requests=1, frames=len(list(request.glob("*.jpg"))))
        for name in ("system.txt", "user.json", "schema.json"):
            totals["text in"] += len(encode((request / name).read_text(encoding="utf-8")))
        reply = json.loads((request / "reply.json").read_bytes())
        totals["out"] += len(encode(msgspec.json.encode(reply).decode()))
    print_table([dict(totals)])


if __name__ == "__main__":
    main()
