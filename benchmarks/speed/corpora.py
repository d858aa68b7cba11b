"""The footage that is timed: conversations of a minute, joined from real scenes, and MUStARD's clips as they come."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

from benchmarks import footage
from benchmarks.shared import scratch
from gift.runtime.ffmpeg import program
from tests.shared_data import MEDIA

QUESTIONS = ["What is the person doing?", "When does someone smile?"]
FRAME_RATE = 25
_SIZE = "1280:720"
_CLIPS = 40

# gift was profiled on the tuning sets alone. No scene is used twice.
CONVERSATIONS = {
    "conversations": {
        "sitcoms": ["sitcom-scene", "sitcom-group", "office-reverse-shots"],
        "table": ["table-of-three"],
        "panels": [
            "panel-of-four",
            "film-few-words",
            "film-reverse-shots",
            "split-screen-debate-1080p",
            "talk-show-mask",
        ],
    },
    "tuning conversations": {
        "interviews": ["vertical-interview", "stage-duo"],
        "groups": ["drama-reverse-shots", "film-group", "split-screen-interview", "talk-show-small"],
    },
}
CLIPS = {"clips": "2_*.mp4", "tuning clips": "1_*.mp4"}


def corpus(name: str) -> Path:
    """A folder with `videos/`, the same without sound in `silent/`, and `questions.csv`."""
    folder = scratch(f"speed/{name.replace(' ', '-')}")
    if not (folder / "questions.csv").exists():
        for part in ("videos", "silent"):
            (folder / part).mkdir(exist_ok=True)
        for stem, scenes in CONVERSATIONS.get(name, {}).items():
            _join([MEDIA / "talk" / f"{scene}.mp4" for scene in scenes], folder / "videos" / f"{stem}.mp4")
        if name in CLIPS:
            for clip in sorted((MEDIA / "mustard").glob(CLIPS[name]))[:_CLIPS]:
                shutil.copyfile(clip, folder / "videos" / clip.name)
        videos = sorted((folder / "videos").iterdir())
        for video in videos:
            footage.ffmpeg("-i", video, "-an", "-c", "copy", folder / "silent" / video.name)
        with open(folder / "questions.csv", "w", newline="") as file:
            rows = [(video.stem, question, "Unknown.") for video in videos for question in QUESTIONS]
            csv.writer(file).writerows([("video", "question", "answer"), *rows])
    return folder


def seconds(path: Path) -> float:
    command = [program("ffprobe"), "-v", "quiet", "-show_format", "-of", "json", path]
    return float(json.loads(subprocess.check_output(command))["format"]["duration"])


def _join(scenes: list[Path], target: Path) -> None:
    fit = f"fps={FRAME_RATE},scale={_SIZE}:force_original_aspect_ratio=decrease:force_divisible_by=2"
    fit += f",pad={_SIZE}:-1:-1,setsar=1"
    graph = [f"[{at}:v:0]{fit}[v{at}]" for at in range(len(scenes))]
    graph += ["".join(f"[v{at}][{at}:a:0]" for at in range(len(scenes))) + f"concat={len(scenes)}:v=1:a=1[v][a]"]
    inputs = [word for scene in scenes for word in ("-i", scene)]
    encoding = ["-c:v", "libx264", "-preset", "veryfast", "-crf", 20, "-pix_fmt", "yuv420p"]
    footage.ffmpeg(*inputs, "-filter_complex", ";".join(graph), "-map", "[v]", "-map", "[a]", *encoding, target)
