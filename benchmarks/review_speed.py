"""The review server's slowest replies at 100,000 records, against a limit of 300 ms; and the report's size there."""

import shutil
import time
from pathlib import Path

import httpx
from msgspec.structs import replace

from benchmarks.shared import print_table, scratch
from gift import Dataset
from gift.pipelines.plan import work_store
from gift.report import write_report
from gift.runtime.hashing import digest
from gift.transforms.shard.parquet import stage_rows
from gift.transforms.shard.publish import publish
from tests.browser import serving
from tests.synthetic.datasets import synthetic_dataset

RECORDS, LIMIT = 100_000, 0.3


def large_dataset(out):
    """Sixty made-up clips, with their records repeated under new ids."""
    shutil.rmtree(out, ignore_errors=True)
    dataset = Dataset(synthetic_dataset(out, 60))
    seeds = [record for record in dataset.records(split="train") if not (record.twin_group or record.composite)]
    rows = (replace(seeds[at % len(seeds)], id=digest(at, length=20)) for at in range(RECORDS))
    shards, counts = stage_rows("train-00000", "train", rows, work_store(out))
    manifest = replace(dataset.manifest, files=dataset.shards("clips") + shards, counts=counts, checksum=digest(shards))
    publish(out, work_store(out), manifest, {}, [])


def slowest_replies(client, records):
    """The slowest of each kind of request, made once for each of the records."""

    def correct(record, **fields):
        asked = {"clip_id": record.clip_id, "action": "reword", "person": "person 1", "text": f"guest {record.id}"}
        return client.post("/api/corrections", json=asked | fields)

    requests = {
        "last page": lambda own: client.get(f"/api/records?offset={RECORDS - 50}"),
        "search and filter": lambda own: client.get(
            f"/api/records?search=looks+sad&kind=joint&status=open&at={own.id}"
        ),
        "next in the sample": lambda own: client.get(f"/api/records?sample=on&at={own.id}&step=1&undecided=on"),
        "open a record": lambda own: client.get(f"/api/records/{own.id}"),
        "its frame": lambda own: client.get(f"/api/records/{own.id}/frames/3"),
        "its video": lambda own: client.get(f"/api/records/{own.id}/media"),
        "decide": lambda own: client.post("/api/decisions", json={"record_id": own.id, "verdict": "accepted"}),
        "list the scenes": lambda own: client.get(f"/api/clips?at={own.clip_id}"),
        "open a scene": lambda own: client.get(f"/api/clips/{own.clip_id}"),
        "a face": lambda own: client.get(f"/api/clips/{own.clip_id}/face?time=66&box=0.1,0.2,0.4,0.7"),
        "count what a correction touches": lambda own: correct(own, preview=True),
        "save it": correct,
    }
    return {
        label: max(request(record).raise_for_status().elapsed.total_seconds() for record in records)
        for label, request in requests.items()
    }


if __name__ == "__main__":
    large_dataset(out := str(scratch("review") / "dataset"))
    chosen = list(Dataset(out).records(limit=20))
    began = time.monotonic()
    with serving(out) as server, httpx.Client(base_url=server.url) as client:
        print(f"The server started in {time.monotonic() - began:.1f} s.")
        slowest = slowest_replies(client, chosen)
    print_table(
        [
            {"request": label, "slowest of 20, ms": round(1000 * s), "of the limit": s / LIMIT}
            for label, s in slowest.items()
        ]
    )
    began, page = time.monotonic(), Path(write_report(out))
    print(f"The report took {time.monotonic() - began:.1f} s, and is {page.stat().st_size >> 10} kB.")
