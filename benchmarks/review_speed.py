"""The review server's slowest replies at 100,000 records, against a limit of 300 ms; and the report's size there."""

import functools
import itertools
import shutil
import time
from pathlib import Path

import httpx
import msgspec
import numpy as np
from msgspec.structs import replace

from benchmarks.shared import print_table, scratch
from gift import Dataset
from gift.pipelines.plan import work_store
from gift.report import write_report
from gift.runtime.hashing import digest
from gift.schemas.ids import clip_id_of
from gift.transforms.shard.parquet import stage_rows
from gift.transforms.shard.publish import publish
from gift.transforms.shard.tally import add_tallies
from tests.making import GIFT
from tests.servers import free_ports, running
from tests.synthetic.datasets import synthetic_dataset

RECORDS, LIMIT = 100_000, 0.3
_CLIPS_A_SOURCE, _CLIPS_OF_THE_LONG_ONE, _SOURCES_OPENED = 5, 60, 20
_TIMES = ("start", "end", "times", "frame_times", "expression_times")


def later(value, seconds):
    """A struct, or a list of them, that many seconds on."""
    if isinstance(value, list):
        return [later(item, seconds) for item in value]
    if not isinstance(value, msgspec.Struct):
        return value
    fields = msgspec.structs.asdict(value)
    moved = {name: np.add(own, seconds).round(3).tolist() for name, own in fields.items() if name in _TIMES}
    inner = ("words", "evidence", "tracks", "turns", "shots", "steps", "claims")
    return replace(value, **moved, **{name: later(own, seconds) for name, own in fields.items() if name in inner})


def copies(dataset):
    """Each clip with its records, over and over. Only the sources that are opened keep their media."""
    clips = list(dataset.clips("train"))
    records = [record for record in dataset.records(split="train") if not (record.twin_group or record.composite)]

    @functools.cache
    def moved(seed, at):
        own = [record for record in records if record.clip_id == clips[seed].clip_id]
        return later([clips[seed], own], at * clips[seed].seconds)

    for number in itertools.count():
        source_id = digest(number, length=20)
        for at in range(_CLIPS_A_SOURCE if number else _CLIPS_OF_THE_LONG_ONE):
            clip, own = moved(number % len(clips), at)
            clip = replace(clip, source_id=source_id, source_uri=f"{number}.mp4", clip_id=clip_id_of(source_id, clip))
            own = [replace(record, clip_id=clip.clip_id, id=digest(record.id, number, at, length=20)) for record in own]
            if number > _SOURCES_OPENED:
                clip = replace(clip, frames=clip.frames[:1], embeddings=[], audio=None, preview=None)
                own = [replace(record, relevance=replace(record.relevance, selected=[0])) for record in own]
            yield clip, own


def large_dataset(out):
    """Gives a record of each source that is to be opened, the long one first."""
    shutil.rmtree(out, ignore_errors=True)
    dataset, clips, records, opened = Dataset(synthetic_dataset(out, 30)), [], [], {}
    for clip, own in copies(dataset):
        clips.append(clip)
        records += own[: RECORDS - len(records)]
        if clip.preview:
            opened.setdefault(clip.source_id, own[0])
        if len(records) == RECORDS:
            break
    staged = [stage_rows("train-00000", "train", rows, work_store(out)) for rows in (clips, records)]
    shards, counts = [shard for own, _ in staged for shard in own], add_tallies(tally for _, tally in staged)
    publish(
        out, work_store(out), replace(dataset.manifest, files=shards, counts=counts, checksum=digest(shards)), {}, []
    )
    return list(opened.values())


def slowest_replies(client, records):
    """The slowest of each kind of request, made once for each of the records."""

    def correct(record, **fields):
        asked = {"clip_id": record.clip_id, "action": "reword", "person": "person 1", "text": f"guest {record.id}"}
        return client.post("/api/corrections", json=asked | {"everywhere": True} | fields)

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


def measure(out, of_the_long_one, *chosen):
    (port,), began = free_ports(1), time.monotonic()
    url, log = f"http://127.0.0.1:{port}", scratch("review") / "server.log"
    with running([*GIFT, "review", out, "--port", port], log, url), httpx.Client(base_url=url) as client:
        print(f"The server started in {time.monotonic() - began:.1f} s, on {Dataset(out)}.")
        slowest, long = slowest_replies(client, chosen), slowest_replies(client, [of_the_long_one])
    print_table(
        [
            {"request": label, "slowest of 20, ms": round(1000 * s), "of the limit": s / LIMIT}
            | {f"in a source of {_CLIPS_OF_THE_LONG_ONE} clips, ms": round(1000 * long[label])}
            for label, s in slowest.items()
        ]
    )
    began, page = time.monotonic(), Path(write_report(out))
    print(f"The report took {time.monotonic() - began:.1f} s, and is {page.stat().st_size >> 10} kB.")


if __name__ == "__main__":
    folder = str(scratch("review") / "dataset")
    measure(folder, *large_dataset(folder))
