"""What workers are given: storage flags, secrets, and their share of the machine."""

import json
import os
import signal
import socket
import subprocess
import sys

import apache_beam as beam
import grpc
import psutil
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_fn_api_pb2, beam_fn_api_pb2_grpc, endpoints_pb2

from gift import build
from gift.pipelines.runners import check_launch, open_runner, run_pipeline
from gift.pipelines.runners.options import for_remote_workers
from gift.pipelines.runners.worker_pool import worker_pool
from gift.pipelines.runners.worker_secrets import RequireKey
from gift.runtime.devices import visible_gpus
from gift.runtime.errors import SetupError, UsageError
from tests.making import pattern
from tests.servers import KEY, free_ports, wait_until

# What Beam's container does before a worker takes any work.
REMOTE_WORKER = """
import os, sys
from apache_beam.runners.worker.sdk_worker_main import create_harness
create_harness({"PIPELINE_OPTIONS": sys.stdin.read(), "CONTROL_API_SERVICE_DESCRIPTOR": ""}, dry_run=True)
from gift.runtime import storage
print(storage.read("s3://gift/greeting").decode(), os.environ["GIFT_API_KEY"])
"""


def test_a_remote_worker_takes_the_storage_flags_and_reads_its_secrets(s3, tmp_path, capsys):
    s3.client.put_object(Bucket="gift", Key="greeting", Body=b"hello")
    (tmp_path / "key").write_text(f"{KEY}\n")
    flags = [f"--s3_endpoint_url={s3.url}", "--s3_access_key_id=test", "--s3_secret_access_key=test"]
    flags += ["--worker_secret=HF_TOKEN=/not/mounted", f"--worker_secret=GIFT_API_KEY={tmp_path}/key"]
    options = json.dumps({"options": PipelineOptions(for_remote_workers(flags)).get_all_options(drop_default=True)})
    wrong = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_ports(1)[0]}", "AWS_SECRET_ACCESS_KEY": "wrong"}
    worker = subprocess.run(
        [sys.executable, "-c", REMOTE_WORKER], input=options, env=os.environ | wrong, capture_output=True, text=True
    )
    assert worker.stdout.split() == ["hello", KEY], worker.stderr
    assert "could not read HF_TOKEN from /not/mounted" in worker.stderr
    assert KEY not in options + worker.stderr and "travel with the job" in capsys.readouterr().err


def run_after_the_key_check(marker, between=lambda: None):
    def wire(pipeline):
        _ = pipeline | beam.Create([marker]) | RequireKey("GIFT_API_KEY") | beam.Map(lambda path: path.touch())
        between()

    with open_runner("local", []) as runner:
        run_pipeline(runner, wire)


def test_workers_without_the_launchers_key_stop_the_run_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setenv("GIFT_API_KEY", KEY)
    with pytest.raises(SetupError, match="workers lack GIFT_API_KEY.*--worker_secret"):
        run_after_the_key_check(tmp_path / "worked", lambda: monkeypatch.delenv("GIFT_API_KEY"))
    assert not (tmp_path / "worked").exists()


@pytest.mark.models
def test_a_build_whose_workers_lack_the_endpoints_key_decodes_nothing(tmp_path, monkeypatch):
    def run_without_the_key(pipeline):
        monkeypatch.delenv("GIFT_API_KEY")
        return run(pipeline)

    run = beam.Pipeline.run
    monkeypatch.setattr(beam.Pipeline, "run", run_without_the_key)
    monkeypatch.setenv("GIFT_API_KEY", KEY)
    settings = {"generate.writer": "endpoint", "endpoint.url": f"http://127.0.0.1:{free_ports(1)[0]}/v1"}
    with pytest.raises(SetupError, match="workers lack GIFT_API_KEY"):
        build(pattern(tmp_path / "a.mp4"), tmp_path / "out", settings=settings, until="generate", progress=False)
    assert not list((tmp_path / "out").rglob("decode-*"))


@pytest.mark.parametrize("key", [KEY, ""])
def test_workers_that_have_the_key_or_need_none_go_on(key, tmp_path, monkeypatch):
    monkeypatch.setenv("GIFT_API_KEY", key)
    run_after_the_key_check(tmp_path / "worked")
    assert (tmp_path / "worked").exists()


def test_a_key_given_in_place_of_its_source_is_refused_and_not_repeated():
    with pytest.raises(UsageError, match="never the key itself") as refusal:
        check_launch("flink", [f"--worker_secret=GIFT_API_KEY={KEY}"], [])
    assert KEY not in str(refusal.value)


def test_the_pools_workers_know_their_number_and_spread_over_the_gpus(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,5")
    for name in ("GIFT_DEVICE", "OMP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    control = endpoints_pb2.ApiServiceDescriptor(url=f"127.0.0.1:{free_ports(1)[0]}")
    with worker_pool(tmp_path, 3, []) as address, grpc.insecure_channel(address) as channel:
        pool = beam_fn_api_pb2_grpc.BeamFnExternalWorkerPoolStub(channel)
        for name in "abc":
            pool.StartWorker(beam_fn_api_pb2.StartWorkerRequest(worker_id=name, control_endpoint=control))
        pool.StopWorker(beam_fn_api_pb2.StopWorkerRequest(worker_id="b"))
        pool.StartWorker(beam_fn_api_pb2.StartWorkerRequest(worker_id="d", control_endpoint=control))
        given = {p.cmdline()[-1]: p.environ() for p in psutil.Process().children() if control.url in p.cmdline()}
    assert {name: own["CUDA_VISIBLE_DEVICES"] for name, own in given.items()} == {"a": "2", "c": "2", "d": "5"}
    assert all(own["GIFT_WORKERS"] == "3" and "OMP_NUM_THREADS" not in own for own in given.values())
    monkeypatch.setenv("GIFT_DEVICE", "cuda:1")
    assert visible_gpus() == []


def test_a_machine_with_no_gpu_or_no_working_driver_has_none_to_deal(tmp_path, monkeypatch):
    for name in ("GIFT_DEVICE", "CUDA_VISIBLE_DEVICES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert visible_gpus() == []
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'No devices were found'; exit 6")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert visible_gpus() == []


@pytest.mark.parametrize(
    ("ending", "message"),
    [(signal.SIGKILL, "killed, most likely for lack of memory"), (signal.SIGTERM, "by SIGTERM"), (None, "^Failed.$")],
)
def test_the_pool_says_what_ended_a_worker(ending, message, tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(SetupError, match=message),
        worker_pool(tmp_path, 1, []) as address,
        grpc.insecure_channel(address) as channel,
    ):
        control = endpoints_pb2.ApiServiceDescriptor(url=f"127.0.0.1:{silent.getsockname()[1]}")
        request = beam_fn_api_pb2.StartWorkerRequest(worker_id="a", control_endpoint=control)
        beam_fn_api_pb2_grpc.BeamFnExternalWorkerPoolStub(channel).StartWorker(request)
        if ending:
            (worker,) = (child for child in psutil.Process().children() if control.url in child.cmdline())
            worker.send_signal(ending)
            wait_until(lambda: worker.status() == psutil.STATUS_ZOMBIE)
        raise SetupError("Failed.")
