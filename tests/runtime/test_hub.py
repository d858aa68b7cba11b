"""Each look-up is a new process without a network, on a hub cache that the test makes."""

import os
import subprocess
import sys

import httpx2
import huggingface_hub
import pytest
from huggingface_hub.errors import GatedRepoError
from huggingface_hub.utils import filter_repo_objects

from gift.runtime import hub
from gift.runtime.errors import SetupError

FIRST, SECOND = "a" * 40, "b" * 40


@pytest.fixture
def python(tmp_path):
    places = {"GIFT_CACHE": str(tmp_path / "gift"), "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}

    def run(expression):
        command = [sys.executable, "-c", f"import sys; from gift.runtime import hub; print({expression})"]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | places)
        return done.stderr if done.returncode else done.stdout.strip()

    return run


def publish(folder, commit, *files):
    repository = folder / "hub/models--maker--net"
    for place in (f"snapshots/{commit}", "refs"):
        (repository / place).mkdir(parents=True, exist_ok=True)
    for name in files:
        (repository / "snapshots" / commit / name).write_text("{}")
    (repository / "refs/main").write_text(commit)


def test_the_first_revision_stays_and_is_found_without_the_client(python, tmp_path):
    publish(tmp_path, FIRST, "config.json", "model.safetensors")
    assert python("hub.revision('maker/net')") == "maker/net@aaaaaaaaaaaa"
    publish(tmp_path, SECOND, "config.json", "model.safetensors")
    heavy = "{'huggingface_hub', 'torch', 'transformers', 'numpy'} & set(sys.modules)"
    found = python(f"hub.revision('maker/net'), hub.locate_config('maker/net').name, {heavy}")
    assert found == f"maker/net@aaaaaaaaaaaa {FIRST} set()"


def test_a_config_alone_is_not_taken_for_the_model(python, tmp_path):
    publish(tmp_path, FIRST, "config.json")
    assert python("hub.locate_config('maker/net').name") == FIRST
    assert "maker/net: no weights arrived" in python("hub.locate('maker/net')")
    publish(tmp_path, FIRST, "pytorch_model.bin")
    assert python("hub.locate('maker/net').name") == FIRST


def test_a_gated_model_says_how_to_get_it(monkeypatch):
    def refuse(*_, **__):
        response = httpx2.Response(401, request=httpx2.Request("GET", "http://localhost/a/gated"))
        raise GatedRepoError("401 Client Error.\n\nCannot access gated repo.", response=response)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(SetupError, match="a/gated: it is gated.*HF_TOKEN"):
        hub.locate("a/gated")


def test_second_copies_of_the_weights_are_not_fetched(monkeypatch, tmp_path):
    def snapshot(_, allow_patterns, ignore_patterns, revision):
        names = ["model.safetensors", "model.fp32-00001-of-00002.safetensors", "model.safetensors.index.fp32.json"]
        for name in filter_repo_objects(names, allow_patterns=allow_patterns, ignore_patterns=ignore_patterns):
            (tmp_path / name).touch()
        return str(tmp_path)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: "commit/config.json")
    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot)
    assert os.listdir(hub._download("a/large")) == ["model.safetensors"]
