"""Whole records: JSONL, CSV and WebDataset."""

import csv
import io
import itertools
import json
import re
import tarfile
from pathlib import Path
from typing import Any

import msgspec

from gift.exports.json_lines import write_lines
from gift.exports.samples import SUFFIXES, Sample, Samples

_TAR_BYTES = 500 << 20
FLAT_COLUMNS = {
    "id": str,
    "kind": str,
    "task": str,
    "split": str,
    "source": str,
    "source_id": str,
    "start": float,
    "end": float,
}
FLAT_COLUMNS |= dict.fromkeys(
    ("instruction", "response", "options", "answer", "label", "labelled_by", "review", "media", "prompt", "reply"), str
)


def _whole(sample: Sample) -> dict[str, Any]:
    """The source is named by its file name and its content's hash; the folder that it lay in stays private.

    `prompt` and `reply` are what to train on. The stored fields keep their text, and the source's times.
    """
    record, clip = sample.record, sample.clip
    return msgspec.to_builtins(record) | {
        "prompt": sample.prompt,
        "reply": sample.reply,
        "source": clip["source_uri"].rpartition("/")[2],
        **{name: clip[name] for name in ("source_id", "start", "end", "frame_times", "people")},
        "evidence": [item for item in clip["evidence"] if item["id"] in record.evidence_ids],
    }


def flat_row(sample: Sample, samples: Samples) -> dict[str, Any]:
    record = sample.record
    row = _whole(sample) | {"labelled_by": record.provenance.labelled_by, "media": samples.file(sample)}
    row |= {"options": " | ".join(record.options or ()), "review": record.review and record.review.verdict}
    return {column: "" if row[column] is None else row[column] for column in FLAT_COLUMNS}


def jsonl(samples: Samples, folder: Path) -> None:
    for split in samples.splits:
        rows = (_whole(sample) | {"media": samples.file(sample) or None} for sample in samples.of(split))
        write_lines(folder / f"{split}.jsonl", rows)


def spreadsheet_cell(value: object) -> object:
    """An apostrophe keeps text from being run as a formula, or an id from being rounded as a number."""
    risky = isinstance(value, str) and re.match(r"\s*[=+\-@＝＋－＠]|[\t\r]|\d+(?:[eE]\d+)?$", value)
    return f"'{value}" if risky else value


def spreadsheet(samples: Samples, folder: Path) -> None:
    with (folder / "records.csv").open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(FLAT_COLUMNS)
        for split in samples.splits:
            writer.writerows(map(spreadsheet_cell, flat_row(sample, samples).values()) for sample in samples.of(split))


def webdataset(samples: Samples, folder: Path) -> None:
    for split in samples.splits:
        remaining = samples.of(split)
        for number, first in enumerate(remaining):
            with tarfile.open(folder / f"{split}-{number:06d}.tar", "w") as archive:
                for sample in itertools.chain([first], remaining):
                    members = {"json": json.dumps(_whole(sample), ensure_ascii=False).encode()}
                    if sample.medium:
                        members[SUFFIXES[sample.medium]] = samples.media(sample.record.clip_id, sample.medium)
                    for suffix, data in members.items():
                        member = tarfile.TarInfo(f"{sample.record.id}.{suffix}")
                        member.size = len(data)
                        archive.addfile(member, io.BytesIO(data))
                    if archive.offset > _TAR_BYTES:
                        break
