"""The whole graph on Flink, with two worker processes that run the built wheel, over a real S3 server."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import apache_beam as beam
import psutil
import pytest

from gift import Dataset, build
from gift.demo import demo_corpus
from gift.integrity import find_faults
from gift.pipelines.runners import open_runner, run_pipeline
from gift.runtime import storage
from gift.runtime.errors import UsageError
from gift.runtime.storage import flags
from tests.making import ffmpeg
from tests.servers import wait_until

pytestmark = pytest.mark.flink
ROOT = Path(__file__).parents[2]
WITNESS = '''
import os
import time
import gift


class Witness(gift.Perceiver):
    """Notes which process took each clip, and which gift it runs."""

    name = "witness"

    def perceive(self, clip, models):
        with open({log!r}, "a") as log:
            print(os.getpid(), clip.ref.uri.rpartition("/")[2], gift.__file__, file=log)
        time.sleep(1)  # As a model would, so that the two workers overlap.
        return []
'''


@pytest.fixture
def wheel_site(tmp_path):
    """gift built as a wheel from a copy of the sources, and unpacked."""
    ignored = shutil.ignore_patterns(".*", "build", "out", "runs", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path / "site", source], check=True
    )
    return tmp_path / "site"


def test_flink_gives_the_local_records_after_a_killed_worker_and_frozen_storage(s3, wheel_site, tmp_path):
    (videos := tmp_path / "in").mkdir()
    shutil.copy(demo_corpus() / "obama_speech.mp4", videos)
    ffmpeg(f"-stream_loop 1 -i {demo_corpus()}/WolfgangLanger_Pexels.mp4 -an -r 2 -s 320x180", videos / "long.mp4")
    ffmpeg(f"-i {demo_corpus()}/single_face.mp4 -t 1", videos / "short.mp4")
    (videos / "bad.mp4").write_text("Not a video.")
    for path in videos.iterdir():
        storage.upload(path, f"s3://gift/in/{path.name}")
    (tmp_path / "witness.py").write_text(WITNESS.format(log=str(log := tmp_path / "witness.log")))
    settings = {"decode.clip_seconds": 5, "decode.frames": 4, "transcribe.model": "openai/whisper-tiny"}
    settings |= {"perceive.scene.enabled": False, "perceive.extra": f"{tmp_path}/witness.py:Witness"}
    command = [
        sys.executable,
        "-m",
        "gift",
        "build",
        "s3://gift/in",
        "--out",
        "s3://gift/out",
        "--runner",
        "flink",
        "--json",
    ]
    command += [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]

    def has(stage):
        time.sleep(0.5)
        return run.poll() is not None or any(
            f"/{stage}-" in file.path for file in storage.walk("s3://gift/out/work/sources")
        )

    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(wheel_site)}, "stdout": subprocess.PIPE}
    with psutil.Popen(command, stderr=subprocess.PIPE, **options) as run:
        wait_until(lambda: has("decode"), 600)
        workers = [child for child in run.children() if "gift.pipelines.runners.worker_pool" in child.cmdline()]
        assert len(workers) == 2
        workers[0].kill()
        told = run.communicate(timeout=300)[1].decode()
    assert run.returncode == 1 and not storage.exists("s3://gift/out/manifest.json")
    assert "A worker was killed, most likely for lack of memory" in told.splitlines()[-1] and "Traceback" not in told
    with psutil.Popen(command, **options) as run:
        wait_until(lambda: has("embed"), 600)
        with s3.cut_off():
            time.sleep(10)
        started, output = run.children(recursive=True), run.communicate(timeout=1500)[0]
    assert run.returncode == 0 and not psutil.wait_procs(started, 10)[1]

    taken = [line.split() for line in log.read_text().splitlines()]
    assert all(path.startswith(str(wheel_site)) for _, _, path in taken)
    local = build(videos, tmp_path / "out", settings=settings, progress=False)
    on_flink, on_disk, counted = Dataset("s3://gift/out"), Dataset(tmp_path / "out"), json.loads(output)["stages"]
    assert list(on_flink.records()) == list(on_disk.records()) and on_disk.count() and not list(find_faults(on_flink))
    for stage, name in [("verify", "clips"), ("verify", "media_ms"), ("ingest", "failures"), ("ingest", "sources")]:
        assert counted[stage][name] == local.stages[stage][name]
    assert len({pid for pid, name, _ in taken if name == "long.mp4"}) == 2


def test_flinks_workers_take_the_s3_flags_and_their_error_comes_back_whole(s3, monkeypatch):
    def wire(pipeline):
        def refuse(uri):
            raise UsageError(f"It holds {storage.read(uri).decode()}.")

        _ = pipeline | beam.Create(["s3://gift/greeting"]) | beam.Map(refuse)

    storage.write("s3://gift/greeting", b"hello")
    monkeypatch.setattr(flags, "_current", flags.S3Flags())
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with open_runner("flink", ["--s3_access_key_id=test", "--s3_secret_access_key=test", "--parallelism=1"]) as runner:
        assert not runner.options.get_all_options()["s3_secret_access_key"]
        with pytest.raises(UsageError, match=r"^It holds hello\.$"):
            run_pipeline(runner, wire)
