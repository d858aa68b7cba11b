"""gift as users install it, with no checkout and at last no network."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from gift import Dataset
from tests.environments import UV, environment

pytestmark = pytest.mark.install
ROOT = Path(__file__).parents[2]
WITHOUT_NETWORK = ["unshare", "--map-root-user", "--net"]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A user's, with nothing fetched yet."""
    return tmp_path_factory.mktemp("home")


def wheel(folder):
    subprocess.run(["git", "clone", "--quiet", ROOT, folder / "clone"], check=True)
    subprocess.run([*UV, "build", "--quiet", "--system-certs", "--wheel", "-o", folder, folder / "clone"], check=True)
    shutil.rmtree(folder / "clone")
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_last_commit_builds_a_conversation_without_a_network(origin, home, media, tmp_path):
    if not shutil.which("unshare") or subprocess.run([*WITHOUT_NETWORK, "true"]).returncode:
        pytest.skip("this machine cannot start a process without a network")
    package = wheel(tmp_path) if origin == "wheel" else f"gift @ git+{ROOT.as_uri()}"
    gift = environment(tmp_path / "env", "--constraint", ROOT / "requirements.txt", package) / "gift"
    caches = {"GIFT_CACHE": str(home / "gift"), "HF_HOME": str(home / "hub"), "GIFT_FFMPEG": "conda-forge"}
    options = {"cwd": tmp_path, "env": os.environ | caches | {"PYTHONPATH": ""}, "check": True}
    subprocess.run([gift, "doctor", "--fetch"], **options)
    command = [gift, "build", media / "talk/stage-duo.mp4", "--out", "out", "--json"]
    summary = json.loads(subprocess.run([*WITHOUT_NETWORK, *command], stdout=subprocess.PIPE, **options).stdout)
    dataset = Dataset(tmp_path / "out")
    speakers = {turn.person for clip in dataset.clips() for turn in clip.turns}
    assert not summary["failures"] and dataset.count() and len(speakers - {None}) >= 2
    subprocess.run([*WITHOUT_NETWORK, gift, "export", "out", "--format", "trl", "--to", "export"], **options)
