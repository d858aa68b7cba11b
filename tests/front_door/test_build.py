"""The whole graph, with real models on small inputs."""

import shutil
import subprocess
from pathlib import Path

import pytest

from gift import Dataset, build, forget
from gift.demo import demo_corpus
from gift.integrity import find_faults
from gift.runtime.devices import device, processor
from tests.making import GIFT, ffmpeg, gift, gift_json, pattern
from tests.servers import free_ports, wait_until

pytestmark = pytest.mark.models
EXAMPLE = f"{Path(__file__).parents[2]}/examples/lighting.py:Lighting"
LIGHT = {"decode.frames": 8, "score.keep": 4, "perceive.scene.enabled": False, "perceive.extra": EXAMPLE}
FLAGS = [word for key, value in LIGHT.items() for word in ("--set", f"{key}={value}")]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    (folder / "in").mkdir()
    for name in ("obama_speech.mp4", "single_face.mp4"):
        shutil.copy(demo_corpus() / name, folder / "in")
    (folder / "in/empty.mp4").touch()
    build(folder / "in", folder / "out", settings=LIGHT, progress=False)
    return folder


@pytest.fixture
def again(built, tmp_path):
    """A copy of the output, to build into once more."""
    return shutil.copytree(built / "out", tmp_path / "out")


def computed(summary):
    return {stage: counts["computed"] for stage, counts in summary.stages.items() if counts.get("computed")}


def test_the_records_are_true_to_the_videos(built):
    dataset = Dataset(built / "out")
    clips = {Path(clip.source_uri).stem: clip for clip in dataset.clips()}
    statement, smile = clips["obama_speech"], clips["single_face"]
    assert not list(find_faults(dataset)) and len(list(dataset.failures())) == 1
    assert "two years of negotiations" in " ".join(word.text for word in statement.words) and statement.language == "en"
    assert {item.place for item in statement.evidence if item.cue == "presence"} == {
        "the person on the left",
        "the person on the right",
    }
    assert {item.place for item in statement.evidence if item.cue == "turn"} - {None} == {"the person on the right"}
    assert not {"smiling", "happy"} & {item.label for item in statement.evidence if item.modality == "face"}
    shown = {item.label: item for item in smile.evidence}
    assert not smile.words and 0.5 < shown["neutral"].end <= shown["smiling"].start < 1 and shown["smiling"].end > 2
    assert dataset.count("traits") and dataset.count("sampler")
    assert not dataset.count("joint")  # Nobody here answers or reacts to anybody.
    assert all(len(record.relevance.selected) == 4 for record in dataset.records())


def test_a_users_own_perceiver_adds_evidence(built):
    assert all("lighting@1" in {item.origin for item in clip.evidence} for clip in Dataset(built / "out").clips())


def test_a_second_run_does_no_work(built, again):
    assert not computed(build(built / "in", again, settings=LIGHT, progress=False))
    assert (again / "manifest.json").read_bytes() == (built / "out/manifest.json").read_bytes()


def test_a_lost_shard_is_written_again(built, again):
    next(again.glob("clips/*.parquet")).unlink()
    assert computed(build(built / "in", again, settings=LIGHT, progress=False)) == {"shard": 1}
    assert not list(find_faults(Dataset(again)))


def test_the_manifest_names_what_computed_each_stage(built):
    engine = Dataset(built / "out").manifest.engine
    assert "ffmpeg" in engine["decode"][0] and "questions" not in engine
    assert all(device() in engine[stage][0] and processor() in engine[stage][0] for stage in ("transcribe", "embed"))


def test_a_late_setting_reruns_that_stage_onward(again):
    stages = gift_json("shard", "--out", again, "--set", "score.keep=3")["stages"]
    assert {name for name, counts in stages.items() if counts.get("computed")} == {
        "score",
        "generate",
        "verify",
        "shard",
    }


def test_a_new_video_is_processed_alone_and_a_forgotten_one_stays_out(built, again, tmp_path):
    videos = shutil.copytree(built / "in", tmp_path / "in")
    pattern(videos / "bars.mp4", 1)
    forget(again, videos / "single_face.mp4")
    work = computed(build(videos, again, settings=LIGHT, progress=False))
    assert {work[stage] for stage in ("decode", "transcribe", "embed", "faces", "verify")} == {1}
    assert {Path(clip.source_uri).stem for clip in Dataset(again).clips()} == {"bars", "obama_speech"}


def test_a_killed_run_finishes_with_the_same_dataset(built, tmp_path):
    command = [*GIFT, "build", built / "in", "--out", tmp_path, *FLAGS]
    for stage in ("decode", "embed", "verify"):
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as run:
            wait_until(lambda stage=stage: any(tmp_path.glob(f"work/sources/*/*/{stage}-*")))
            run.kill()
    subprocess.run(command, check=True, capture_output=True)
    assert Dataset(tmp_path).manifest.checksum == Dataset(built / "out").manifest.checksum


def test_subtitles_questions_labels_photos_and_audio(built, tmp_path):
    (videos := tmp_path / "in").mkdir()
    shutil.copy(built / "in/single_face.mp4", videos / "smile.mp4")
    (videos / "smile.srt").write_text("1\n00:00:00,200 --> 00:00:02,000\nVoilà the café bill.\n", "cp1252")
    ffmpeg(f"-ss 2 -i {videos}/smile.mp4 -frames:v 1", videos / "photo.jpg")
    ffmpeg(f"-i {built}/in/obama_speech.mp4 -t 4 -vn", videos / "voice.wav")
    (tmp_path / "q.csv").write_text("video,question,answer\nsmile,What is the bill for?,A visit to a café.\n")
    (tmp_path / "l.csv").write_text("file,emotion,modality\nvoice.wav,calm,voice\nphoto,joy,face\n")
    build(
        videos,
        tmp_path / "out",
        questions=tmp_path / "q.csv",
        labels=tmp_path / "l.csv",
        settings=LIGHT,
        progress=False,
    )
    dataset = Dataset(tmp_path / "out")
    given = {
        (record.label or record.task, *record.modalities): record
        for record in dataset.records()
        if record.provenance.labelled_by == "corpus"
    }
    assert set(given) == {("calm", "audio"), ("happy", "image"), ("imported", "video", "text")} and not list(
        find_faults(dataset)
    )
    assert "“Voilà the café bill.”" in given["imported", "video", "text"].response


def test_a_dry_run_estimates_tokens_and_sends_nothing(built, again):
    endpoint = {
        "generate.writer": "endpoint",
        "endpoint.url": f"http://127.0.0.1:{free_ports(1)[0]}/v1",
        "endpoint.input_price": 2,
    }
    flags = [word for key, value in endpoint.items() for word in ("--set", f"{key}={value}")]
    forecast = gift_json("build", built / "in", "--out", again, "--dry-run", *FLAGS, *flags)
    assert (forecast["files"], forecast["clips"]) == (3, 2) and forecast["cost"] == 2 * forecast[
        "prompt_tokens"
    ] / 1e6 > 0
    assert 0.5 < forecast["dataset_bytes"] / sum(shard.bytes for shard in Dataset(again).manifest.files) < 2


def test_a_missing_model_stops_the_run_at_once(built, tmp_path):
    result = gift("build", built / "in", "--out", tmp_path, "--set", f"transcribe.model={tmp_path}/none")
    assert result.exit_code == 1 and "no model at" in result.output and not any(tmp_path.glob("work/sources/*"))


def test_a_job_request_cannot_include_training(tmp_path):
    result = gift("build", "gs://a/b", "--out", "gs://a/c", "--until", "train", "--job-request", tmp_path / "job.json")
    assert result.exit_code == 2 and "Training is not part of the job" in result.output
    assert not (tmp_path / "job.json").exists()
