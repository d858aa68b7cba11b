"""The report: one static page that needs no network. Its size is bounded, whatever the dataset's."""

import base64
import io
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from PIL import Image

from gift.auditing.findings import Audit, audit_items
from gift.auditing.items import dataset_items
from gift.building.card_file import CARD_FILE, updated_card
from gift.building.ownership import check_output
from gift.building.summary import Summary
from gift.pipelines.plan import work_store
from gift.report.dropped import Dropped, dropped_records
from gift.report.reviewed import reviewed
from gift.report.sources import SourceRow, source_rows
from gift.review.log import read_if_present
from gift.runtime import storage
from gift.runtime.hashing import fraction
from gift.schemas.dataset import Dataset
from gift.schemas.reviews import parse_lines
from gift.schemas.types import KINDS, SPLITS, Record
from gift.transforms.engine.notices import NOTICES_FILE, Notice

_AUDITED, _SAMPLES_A_KIND = 20_000, 4
_SOURCES_SHOWN, _LINES_SHOWN = 5_000, 200
# What a stage takes and gives, where that is not clips.
_UNITS = {
    "ingest": ("files", "sources"),
    "import": ("rows", "rows"),
    "decode": ("sources", "clips"),
    "shard": ("batches", ""),
}
_TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True)


class _SlowParts(msgspec.Struct):
    """The slow parts of a report, kept for as long as the dataset is the same."""

    checksum: str
    audit: Audit
    samples: list[str]
    sources: list[SourceRow]
    dropped: list[Dropped]


def write_report(folder: str | os.PathLike[str]) -> str:
    """Writes report/index.html, and the audit into the card. Gives the page's path."""
    out = storage.absolute(folder)
    dataset, store = Dataset(out), work_store(out)
    check_output(out)
    slow = store.find("report", _SlowParts)
    if slow is None or slow.checksum != dataset.manifest.checksum:
        samples = [record_html(dataset, record) for record in _samples(dataset)]
        audit = audit_items(dataset_items(dataset, _AUDITED))[0]
        slow = _SlowParts(dataset.manifest.checksum, audit, samples, source_rows(dataset), dropped_records(dataset))
        store.put("report", slow)
    notices = read_if_present(uri := storage.join(out, NOTICES_FILE))
    page = _TEMPLATES.get_template("report.html").render(
        dataset=dataset,
        counts=dataset.manifest.counts,
        stages=_stage_rows(store.find("summary", Summary)),
        review=reviewed(dataset),
        failures=list(dataset.failures()),
        notices=parse_lines(notices, Notice, uri),
        most_sources=_SOURCES_SHOWN,
        most_lines=_LINES_SHOWN,
        kinds=KINDS,
        splits=SPLITS,
        **msgspec.structs.asdict(slow),
    )
    card = updated_card(out, dataset.manifest, dataset.manifest, slow.audit.blind_rows())
    storage.write(storage.join(out, CARD_FILE), card.encode())
    storage.write(path := storage.join(out, "report", "index.html"), page.encode())
    return path


def record_html(dataset: Dataset, record: Record) -> str:
    clip = dataset.clip_row(record.clip_id, ["source_uri", "frame_times", "frames", "evidence"])
    chosen = record.relevance.selected if record.relevance else []
    return _TEMPLATES.get_template("record.html").render(
        record=record,
        name=clip["source_uri"].rpartition("/")[2],
        frames=[(clip["frame_times"][at], _thumbnail(clip["frames"][at])) for at in chosen],
        evidence=[item for item in clip["evidence"] if item["id"] in record.evidence_ids],
    )


def _samples(dataset: Dataset) -> Iterator[Record]:
    """At random from each kind's first rows, one of each task before a second."""
    for kind in ("joint", *(kind for kind in KINDS if kind != "joint")):
        first = sorted(itertools.islice(dataset.records(kind), 1000), key=lambda record: fraction(record.id))
        yield from list({record.task: record for record in first}.values())[:_SAMPLES_A_KIND]


def _stage_rows(summary: Summary | None) -> list[dict[str, Any]]:
    rows = []
    for name, counted in summary.stages.items() if summary else ():
        taken = counted.get("computed", 0) + counted.get("cached", 0)
        given = counted.get("files") or counted.get("annotations") or taken + counted.get("failures", 0)
        takes, gives = _UNITS.get(name, ("clips", "clips"))
        made = counted.get("sources", counted.get("clips"))
        rows.append(
            {
                "name": name,
                "in": f"{given:,} {takes}",
                "out": "" if made is None else f"{made:,} {gives}",
                "cached": f"{counted.get('cached', 0):,} {takes}",
                "failed": f"{counted.get('failures', 0):,} {takes}",
                "seconds": counted.get("work_ms", 0) / 1000,
            }
        )
    return rows


def _thumbnail(jpeg: bytes) -> str:
    image, small = Image.open(io.BytesIO(jpeg)), io.BytesIO()
    image.thumbnail((200, 200))
    image.save(small, "JPEG", quality=75)
    return base64.b64encode(small.getvalue()).decode()
