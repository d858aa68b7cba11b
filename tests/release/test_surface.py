"""A program written against the release at 4b6b8fe keeps working."""

import json
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import gift
from tests.making import GIFT, gift_json, pattern
from tests.release import surface

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASE = FIXTURES / "release-4b6b8fe"
PINNED = json.loads((RELEASE / "surface.json").read_text())
PERCEIVERS = [f"{RELEASE}/perceivers.py:{name}" for name in ("Chatter", "Tuned")]


@pytest.mark.parametrize("command", PINNED["commands"])
def test_every_command_takes_what_it_took(command):
    then, now = PINNED["commands"][command], surface.commands()[command]
    for name, facts in then.items():
        assert set(facts["choices"]) <= set(now[name]["choices"]), name
        assert facts["required"] or not now[name]["required"], name
        for fact in ("repeats", "is_flag", "default"):
            assert now[name][fact] == facts[fact], name
    assert not [name for name, facts in now.items() if facts["required"] and name not in then]


@pytest.mark.parametrize("name", PINNED["callables"])
def test_every_public_callable_takes_what_it_took(name):
    then, now = PINNED["callables"][name], surface.callables()[name]
    positional = [parameter for parameter in then if parameter["positional"]]
    assert now[: len(positional)] == positional
    assert all(parameter in now for parameter in then)
    assert all(parameter["default"] is not None for parameter in now if parameter not in then)


def test_what_a_dataset_gives_has_the_fields_that_it_had():
    dataset = gift.Dataset(FIXTURES / "format-1")
    given = {
        "clips": list(dataset.clips()),
        "records": list(dataset.records()),
        "rejected": list(dataset.rejected()),
        "manifest": dataset.manifest,
    }
    for name, value in given.items():
        assert set(PINNED["fields"][name]) <= surface.fields(value)


def test_the_types_that_evidence_is_made_of_can_be_imported():
    from gift.schemas.types import Share, Span

    item = gift.Evidence(1, 3, modality="face", cue="mine", label="a", origin="x", distribution=[Share("a", 1.0)])
    assert item.overlap(Span(2, 9)) == 1


def test_a_training_file_with_every_key_is_taken(tmp_path):
    from gift.model.settings import PRESETS
    from gift.settings import resolve

    assert (
        resolve(PRESETS["base"], RELEASE / "training.yaml").model.backbone
        == "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
    )


class _Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        reply = {"answer": "", "observed": "", "inferred": ""}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": json.dumps(reply)}}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    (folder / "in").mkdir()
    pattern(folder / "in/bars.mp4")
    (folder / "in/bars.srt").write_text("1\n00:00:00,200 --> 00:00:01,800\nWe leave at noon.\n")
    (folder / "questions.csv").write_text("video,question,answer\nbars,When do they go?,At midday.\n")
    return folder


def build(folder, settings):
    options = {"questions": folder / "questions.csv", "config": RELEASE / "settings.yaml", "progress": False}
    return gift.build(folder / "in", folder / "out", settings=settings, **options)


@pytest.mark.models
def test_a_settings_file_with_every_key_and_a_users_perceivers_build(folder):
    summary = build(folder, {"perceive.extra": PERCEIVERS})
    assert (summary.out, summary.until, summary.failures) == (str(folder / "out"), "shard", 0)
    assert summary.seconds > 0 and summary.stages["decode"]["clips"] == 1 and summary.counts["records"]["joint"]
    dataset = gift.Dataset(folder / "out")
    (clip,) = dataset.clips()
    own = {item.cue: item for item in clip.evidence}
    assert own["chatter"].label == "4 words, 24 pictures of 128x96, 2 s of sound"
    assert own["chatter"].quote == "We leave at noon."
    assert own["tuning"].label == "loaded at 2 on bars.mp4, 4 frames, 4 vectors"
    assert dataset.manifest.models["tuned"] == "tuned@7"
    assert "At midday." in [record.answer for record in dataset.records("joint")]
    assert gift_json("validate", folder / "out")["valid"]
    subprocess.run([*GIFT, "shard", "--out", folder / "out"], check=True, capture_output=True)
    assert gift.Dataset(folder / "out").manifest.checksum == dataset.manifest.checksum


@pytest.mark.models
def test_custom_prompts_reach_the_model_and_an_edit_rebuilds(folder):
    prompts = shutil.copytree(RELEASE / "prompts", folder / "prompts")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Endpoint) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"generate.writer": "endpoint", "generate.prompts": str(prompts)}
        settings["endpoint.url"] = f"http://127.0.0.1:{server.server_port}/v1"

        def instructions_sent():
            server.requests = []
            build(folder, settings)
            return " ".join(request["messages"][0]["content"] for request in server.requests)

        first = instructions_sent()
        (prompts / "answer.txt").write_text((prompts / "answer.txt").read_text() + " Be kind.")
        second = instructions_sent()
        server.shutdown()
    assert "for a classroom" in first and "Use short words." in first and "Be kind." in second
