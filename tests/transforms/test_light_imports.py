"""An unchanged rerun makes the stages and computes their keys. It must wait for no heavy library."""

import os
import subprocess
import sys

import pytest

HEAVY = {
    "torch",
    "transformers",
    "cv2",
    "av",
    "onnxruntime",
    "scipy",
    "sklearn",
    "jsonschema",
    "soundfile",
    "PIL",
    "httpx",
}
MAKE_STAGES = """
import sys
from gift.pipelines.clip_stages import bind, stages_until
from gift.pipelines.settings import Settings
from gift.settings import resolve
from gift.transforms.engine.store import Store

store = Store(sys.argv[1])
stages = stages_until(resolve(Settings(), None, {settings!r}), store, "verify")
keys = [(stage.code(), stage.backend and stage.backend.describe()) for stage in stages]
"""


def heavy_imports(code, folder):
    # Looking for a GPU imports torch where there may be one.
    command, environment = [sys.executable, "-c", f"{code}\nprint(*sys.modules)", folder], {"GIFT_DEVICE": "cpu"}
    return HEAVY & set(subprocess.check_output(command, text=True, env=os.environ | environment).split())


@pytest.mark.parametrize("writer", ["composer", "local", "endpoint"])
def test_making_the_stages_imports_nothing_heavy(writer, tmp_path):
    settings = {"generate.writer": writer, "endpoint.url": "http://127.0.0.1:1/v1"}
    assert not heavy_imports(MAKE_STAGES.format(settings=settings), tmp_path)


@pytest.mark.models
def test_naming_models_that_are_already_fetched_imports_nothing_heavy(tmp_path):
    code = f"{MAKE_STAGES.format(settings={})}\nbind(stages, store)"
    heavy_imports(code, tmp_path)  # It fetches them.
    assert not heavy_imports(code, tmp_path)
