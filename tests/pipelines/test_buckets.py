"""A dataset's whole life in a bucket, through the `gift` command: on an S3 server, and on a GCS emulator."""

import json
import math
import shutil
import signal
import subprocess

import pytest

from gift import Dataset
from gift.demo import demo_corpus
from gift.model import checkpoint
from gift.runtime import storage
from tests.making import GIFT, ffmpeg
from tests.release.test_format_1 import FORMAT_1, miniature_backbone
from tests.servers import wait_until

pytestmark = pytest.mark.buckets
LIGHT = {
    "decode.clip_seconds": 5,
    "decode.frames": 4,
    "transcribe.model": "openai/whisper-tiny",
    "perceive.scene.enabled": False,
    "ingest.validation_share": 0,
    "ingest.test_share": 0,
}


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    shutil.copy(demo_corpus() / "obama_speech.mp4", folder / "a speech [1].mp4")
    ffmpeg(f"-i {demo_corpus()}/single_face.mp4 -t 2", folder / "face.mp4")
    (folder / "bad.mp4").write_text("Not a video.")
    return folder


def run(*arguments, cwd=None):
    done = subprocess.run([*GIFT, *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def as_flags(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def results(out, stage):
    return {file for file in storage.walk(f"{out}/work/sources") if f"/{stage}-" in file.path}


def test_a_build_is_killed_resumed_read_back_and_trained_on(bucket, videos, tmp_path, capsys):
    source, out = f"{bucket.root}/videos", f"{bucket.root}/dataset"

    def say(step, outcome):
        with capsys.disabled():
            print(f"\n{out}  {step:<8}{outcome}", end=" ", flush=True)

    for path in videos.iterdir():
        storage.upload(path, f"{source}/{path.name}")
    say("upload", f"{len(list(storage.walk(source)))} files to {source}, one of them no video")

    build = ["build", source, "--out", out, "--json", *as_flags(LIGHT)]
    log = tmp_path / "killed.log"
    with log.open("w") as output, subprocess.Popen([*GIFT, *build], stdout=output, stderr=output) as first:
        try:
            wait_until(lambda: first.poll() is not None or results(out, "embed"), seconds=1800, pause=0.5)
            assert first.poll() is None, log.read_text()[-3000:]
        finally:
            first.kill()
    transcripts = results(out, "transcribe")
    assert first.returncode == -signal.SIGKILL and transcripts and not storage.exists(f"{out}/manifest.json")
    say("kill", f"SIGKILL in mid-build, with {len(list(storage.walk(out)))} objects written and no manifest")

    summary = json.loads(run(*build))
    stages = summary["stages"]
    assert not stages["decode"].get("computed") and not stages["transcribe"].get("computed")
    assert stages["embed"]["cached"] and stages["verify"]["computed"] and results(out, "transcribe") == transcripts
    reused, computed = (sum(counts.get(name, 0) for counts in stages.values()) for name in ("cached", "computed"))
    say("resume", f"{reused} results reused, {computed} computed, {summary['failures']} bad file")

    dataset = Dataset(out)
    clips, records = list(dataset.clips()), list(dataset.records())
    assert {clip.source_uri for clip in clips} == {f"{source}/a speech [1].mp4", f"{source}/face.mp4"}
    assert [failure.source_uri for failure in dataset.failures()] == [f"{source}/bad.mp4"]
    assert len(records) == dataset.count() > 0
    say("read", run("validate", out).strip())

    miniature_backbone(tmp_path / "backbone")
    miniature = FORMAT_1.with_name("format-1-run") / "settings.json"
    room = {"model.response_tokens": 1024, "model.subtitle_tokens": 1024}  # The miniature's tokens are short.
    run("train", out, "--to", "run", *as_flags(json.loads(miniature.read_text()) | room), cwd=tmp_path)
    losses = checkpoint.read_section(tmp_path / "run", "losses")["joint"].tolist()
    assert losses and all(math.isfinite(loss) and loss > 0 for loss in losses)
    say("train", f"VEGAS in miniature, read from the bucket; its first joint step has a loss of {losses[0]:.2f}")
