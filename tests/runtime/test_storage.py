"""Object storage against a real S3 server, failing storage, and Dataflow's request."""

import contextlib
import errno
import json
import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from apache_beam.io.aws.s3io import S3IO

from gift import Dataset, GiftError, build, forget
from gift.api import make_plan
from gift.building.lease import leased
from gift.building.run import dataflow_request
from gift.integrity import find_faults
from gift.pipelines.graph import clip_stages
from gift.pipelines.plan import work_store
from gift.runtime import storage
from gift.transforms.ingest.listing import list_files
from tests.making import gift, pattern
from tests.servers import free_ports
from tests.synthetic import synthetic_dataset

DATAFLOW = [
    "--project=my-lab",
    "--region=us-central1",
    "--temp_location=gs://lab/tmp",
    "--sdk_container_image=lab/gift:1",
]


def test_a_listing_pages_through_over_a_thousand_objects(s3):
    names = [f"many [1]/{number:04d}.mp4" for number in range(1050)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: s3.client.put_object(Bucket="gift", Key=name, Body=b"x"), names))
    assert [item.uri for item in list_files("s3://gift/many [1]")] == [f"s3://gift/{name}" for name in names]
    assert len(list(list_files("s3://gift/many*/10??.mp4"))) == 50


def test_a_dataset_in_a_bucket_is_the_same_as_on_disk(s3, tmp_path):
    remote, local = (Dataset(synthetic_dataset(out, 2)) for out in ("s3://gift/made", tmp_path))
    assert remote.manifest == local.manifest and not list(find_faults(remote)) and not list(remote.failures())
    forget("s3://gift/made", "clip-0.mp4")
    assert Dataset("s3://gift/made").count("clips") == 1


def test_requests_share_one_client_until_the_credentials_change(s3, monkeypatch):
    storage.write("s3://gift/shared", b"x")
    first, second = (S3IO(options={}).client.client for _ in range(2))
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "another")
    assert first is second is not S3IO(options={}).client.client


def test_one_run_at_a_time_holds_a_bucket(s3):
    with (
        leased(work_store("s3://gift/held")),
        pytest.raises(GiftError, match="Another run"),
        leased(work_store("s3://gift/held")),
    ):
        pass
    assert not list(storage.walk("s3://gift/held"))


def test_storage_that_is_down_for_ten_seconds_loses_nothing(s3, tmp_path, monkeypatch):
    """The address refuses connections until a relay to the server opens on it."""
    (port,), stop = free_ports(1), threading.Event()
    storage.upload(pattern(tmp_path / "a.mp4"), "s3://gift/videos/a b.mp4")
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")

    def pipe(source, target):
        with source, contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def relay():
        time.sleep(10)
        with socket.create_server(("127.0.0.1", port)) as listener:
            while (client := listener.accept()[0]) and not stop.is_set():
                server = socket.create_connection(("127.0.0.1", int(s3.url.rpartition(":")[2])))
                for ends in ((client, server), (server.dup(), client.dup())):
                    threading.Thread(target=pipe, args=ends, daemon=True).start()

    threading.Thread(target=relay, daemon=True).start()
    summary = build("s3://gift/videos", "s3://gift/outage", until="decode", progress=False)
    stop.set()
    socket.create_connection(("127.0.0.1", port)).close()
    assert (summary.stages["decode"]["clips"], summary.failures) == (1, 0)


def test_a_full_disk_stops_the_run_and_a_rerun_finishes_it(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    for tone in (200, 300):
        pattern(tmp_path / f"in/{tone}.mp4", tone=tone)
    copy, room = shutil.copyfileobj, [1]

    def filling(source, target, length):
        if len(source.getvalue()) > 50_000 and not (room and room.pop()):
            target.write(source.read(100))
            raise OSError(errno.ENOSPC, "No space left on device")
        copy(source, target, length)

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfileobj", filling)
        result = gift("build", tmp_path / "in", "--out", tmp_path / "out", "--until", "decode")
    assert result.exit_code == 1 and "No space left" in result.output and not list(tmp_path.rglob("*.partial"))
    decode = build(tmp_path / "in", tmp_path / "out", until="decode", progress=False).stages["decode"]
    assert (decode["cached"], decode["computed"], decode["clips"]) == (1, 1, 2)


@pytest.mark.parametrize(
    ("out", "options", "message"),
    [("gs://lab/out", DATAFLOW[1:3], "--project.*--sdk_container_image"), ("out", DATAFLOW, "cannot reach")],
)
def test_dataflow_options_are_checked_first(out, options, message):
    with pytest.raises(GiftError, match=message):
        build("gs://lab/videos", out, runner="dataflow", beam_options=options)


def test_dataflow_cannot_take_a_local_question_file(tmp_path):
    (tmp_path / "q.csv").write_text("video,question\na,Why?\n")
    with pytest.raises(GiftError, match="cannot reach .*q.csv"):
        dataflow_request(make_plan("gs://lab/videos", tmp_path / "q.csv"), "gs://lab/out", "shard", DATAFLOW)


@pytest.mark.parametrize("flags", [["--dry-run"], ["--runner", "flink"]])
def test_someone_elses_folder_is_refused_before_anything_starts(flags, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/README.md").write_text("Mine.")
    result = gift("build", pattern(tmp_path / "a.mp4"), "--out", tmp_path / "mine", *flags)
    assert "gift did not write" in result.output and [path.name for path in (tmp_path / "mine").iterdir()] == [
        "README.md"
    ]


@pytest.mark.models
def test_dataflows_request_is_built_offline_and_only_model_stages_ask_for_a_gpu(monkeypatch):
    plan, gpu = make_plan("gs://lab/videos"), "--accelerator=type:nvidia-l4;count:1;install-nvidia-driver"
    clip_stages(plan.settings, work_store("gs://lab/out"), "shard")  # Fetches the models.
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it reached for the network"))
    job = dataflow_request(plan, "gs://lab/out", "shard", [*DATAFLOW, gpu])
    assert "my-lab" in json.dumps(json.loads(job.json()))
    parts = job.proto_pipeline.components
    on_gpu = {
        name for name, place in parts.environments.items() if "beam:resources:accelerator:v1" in place.resource_hints
    }
    stages = {step.unique_name.split("/")[0] for step in parts.transforms.values() if step.environment_id in on_gpu}
    assert stages == {"transcribe", "embed", "faces", "voice", "words", "sounds", "scene", "score"}
    assert all(b"lab/gift:1" in place.payload for place in parts.environments.values())
