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
    rows = (
        (seed.kind, replace(seed, id=digest(at, length=20)))
        for at in range(RECORDS)
        if (seed := seeds[at % len(seeds)])
    )
    shards, counts = stage_rows("train-00000", "train", rows, work_store(out))
    manifest = replace(dataset.manifest, files=dataset.shards("clips") + shards, counts=counts, checksum=digest(shards))
    publish(out, work_store(out), manifest, {}, [])


if __name__ == "__main__":
    large_dataset(out := str(scratch("review") / "dataset"))
    with serving(out) as server, httpx.Client(base_url=server.url) as client:
        ids = [row["id"] for row in client.get("/api/records?sample=on").json()["records"]][:20]
        actions = {
            "last page": lambda name: client.get(f"/api/records?offset={RECORDS - 50}"),
            "search and filter": lambda name: client.get("/api/records?search=looks+sad&kind=joint&status=open"),
            "open a record": lambda name: client.get(f"/api/records/{name}"),
            "its frame": lambda name: client.get(f"/api/records/{name}/frames/3"),
            "its video": lambda name: client.get(f"/api/records/{name}/media"),
            "decide": lambda name: client.post("/api/decisions", json={"record_id": name, "verdict": "accepted"}),
        }
        slowest = {
            label: max(act(name).raise_for_status().elapsed.total_seconds() for name in ids)
            for label, act in actions.items()
        }
    print_table(
        [
            {"request": label, "slowest of 20, ms": round(1000 * s), "of the limit": s / LIMIT}
            for label, s in slowest.items()
        ]
    )
    began, page = time.monotonic(), Path(write_report(out))
    print(f"The report took {time.monotonic() - began:.1f} s, and is {page.stat().st_size >> 10} kB.")
