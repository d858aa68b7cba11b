"""Dataflow's options and request, without reaching Google."""

import json
import socket

import pytest

from gift import GiftError, build
from gift.api import make_plan
from gift.building.job_request import dataflow_request
from gift.pipelines.clip_stages import bind, stages_until
from gift.pipelines.plan import work_store
from gift.runtime.storage import flags
from tests.servers import KEY

DATAFLOW = [
    "--project=my-lab",
    "--region=us-central1",
    "--temp_location=gs://lab/tmp",
    "--sdk_container_image=lab/gift:1",
]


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


@pytest.mark.models
def test_dataflows_request_is_built_offline_and_only_model_stages_ask_for_a_gpu(monkeypatch):
    plan, gpu = make_plan("gs://lab/videos"), "--accelerator=type:nvidia-l4;count:1;install-nvidia-driver:latest"
    store = work_store("gs://lab/out")
    bind(stages_until(plan.settings, store, "shard"), store)  # Fetches the models.
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it reached for the network"))
    job = dataflow_request(plan, "gs://lab/out", "shard", [*DATAFLOW, gpu])
    assert "my-lab" in json.dumps(json.loads(job.json()))
    parts = job.proto_pipeline.components
    on_gpu = {
        name for name, place in parts.environments.items() if "beam:resources:accelerator:v1" in place.resource_hints
    }
    stages = {step.unique_name.split("/")[0] for step in parts.transforms.values() if step.environment_id in on_gpu}
    assert stages == {"transcribe", "embed", "appearance", "hear", "voice", "words", "sounds", "score", "verify"}
    assert all(b"lab/gift:1" in place.payload for place in parts.environments.values())
    assert all(
        int(place.resource_hints["beam:resources:min_ram_bytes:v1"]) >= 4e9 for place in parts.environments.values()
    )


def test_no_key_reaches_the_request(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it reached for the network"))
    monkeypatch.setattr(flags, "_current", flags.S3Flags())
    for variable in ("GIFT_API_KEY", "HF_TOKEN", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(variable, KEY)
    source = "GIFT_API_KEY=projects/my-lab/secrets/chat/versions/latest"
    options = [*DATAFLOW, f"--worker_secret={source}", "--s3_secret_access_key", KEY, f"--s3_session_token={KEY}"]
    job = dataflow_request(make_plan("gs://lab/videos"), "gs://lab/out", "decode", options)
    assert source in job.json() and "worker_startup" in job.json()
    assert KEY not in job.json() and KEY.encode() not in job.proto_pipeline.SerializeToString()
