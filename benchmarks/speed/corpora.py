"""Videos of a minute each, joined from real footage: still talking heads, and fast cuts."""

import csv
import json
import subprocess
from pathlib import Path
from typing import NamedTuple

from benchmarks import footage, speech
from benchmarks.shared import scratch
from gift.runtime.ffmpeg import program
from tests.shared_data import MEDIA

QUESTIONS = ["What is the person doing?", "When does someone smile?"]
FRAME_RATE = 25
_SIZE = "854:480"
_DRAMA = [f"drama-{number:02}.mp4" for number in (1, 3, 4, 6, 7, 9, 10, 12, 13, 15, 16)]
_STUDIO = [f"studio-{number:02}.mpg" for number in (1, 3, 4, 6, 7, 8, 10)]
_ACTED = [f"acted-{number:02}.mp4" for number in (1, 3, 4, 6)]
_OTHERS = ["stage.mp4", "debate.mp4", "old-film.mp4", "shot-change.mp4", "face-then-cartoon.mov", "cartoon-title.mp4"]
_LONG = ["home-two-people.mp4", "monologue-04.mp4", "plant-no-audio.mp4", "monologue-01.mp4"]


class Recipe(NamedTuple):
    """With `shot`, the parts are cut into shots that long and interleaved. `sound` replaces their own."""

    parts: list[str]
    shot: float | None = None
    sound: list[Path] | None = None


def _recipes() -> dict[str, dict[str, Recipe]]:
    talk = [MEDIA / "conversation" / f"{name}.wav" for name in ("dev00", "dev01", "sample")]
    passages = list(speech.references())
    return {
        "talking heads": {
            "address": Recipe(["address-one-minute.mp4"]),
            "interview": Recipe(["conversation-portrait.mp4", "monologue-01.mp4"]),
            "passages": Recipe([*_LONG[:2], "expressions-close-up.mp4", "debate.mp4"], sound=passages),
        },
        "fast cuts": {
            "drama": Recipe([*_DRAMA, "stage.mp4"]),
            "meeting": Recipe([*_OTHERS, *_LONG[:2]], shot=2, sound=talk[:2]),
            "passages": Recipe([*_LONG, "drama-04.mp4", "drama-03.mp4"], shot=2, sound=passages),
        },
        # No footage or sound of this set is in the two above. gift was profiled and tuned on it alone.
        "tuning": {
            "studio": Recipe([*_STUDIO, *_ACTED, "address-01.mp4", "address-03.mp4", "address-04.mp4"]),
            "call": Recipe(["monologue-03.mp4", "expressions-no-audio.mp4", "address-two-people.mp4"], sound=talk[2:]),
        },
    }


def corpus(name: str) -> Path:
    """A folder with `videos/`, the same without sound in `silent/`, and `questions.csv`."""
    folder, recipes = scratch(f"speed/{name.replace(' ', '-')}"), _recipes()[name]
    if not (folder / "questions.csv").exists():
        for part in ("videos", "silent"):
            (folder / part).mkdir(exist_ok=True)
        for stem, recipe in recipes.items():
            _compose(recipe, video := folder / "videos" / f"{stem}.mp4")
            footage.ffmpeg("-i", video, "-an", "-c", "copy", folder / "silent" / video.name)
        with open(folder / "questions.csv", "w", newline="") as file:
            rows = [(stem, question, "Unknown.") for stem in recipes for question in QUESTIONS]
            csv.writer(file).writerows([("video", "question", "answer"), *rows])
    return folder


def seconds(path: Path) -> float:
    command = [program("ffprobe"), "-v", "error", "-show_format", "-of", "json", path]
    return float(json.loads(subprocess.check_output(command))["format"]["duration"])


def _compose(recipe: Recipe, target: Path) -> None:
    lengths = {path: seconds(path) for path in map(footage.video, recipe.parts)}
    shots = [(0, path, length) for path, length in lengths.items()]
    if step := recipe.shot:
        cut = [(at * step, path, step) for path, length in lengths.items() for at in range(int(length / step))]
        shots = sorted(cut, key=lambda shot: shot[0])[:33]
    inputs = [word for start, path, length in shots for word in ("-ss", start, "-t", length, "-i", path)]
    fit = f"fps={FRAME_RATE},scale={_SIZE}:force_original_aspect_ratio=decrease:force_divisible_by=2"
    fit += f",pad={_SIZE}:-1:-1,setsar=1"
    graph = [f"[{at}:v:0]{fit}[v{at}]" for at in range(len(shots))]
    if recipe.sound:
        inputs += [word for path in recipe.sound for word in ("-i", path)]
        voices = "".join(f"[{len(shots) + at}:a]" for at in range(len(recipe.sound)))
        graph += ["".join(f"[v{at}]" for at in range(len(shots))) + f"concat={len(shots)}[v]"]
        graph += [f"{voices}concat={len(recipe.sound)}:v=0:a=1[a]"]
    else:
        graph += ["".join(f"[v{at}][{at}:a:0]" for at in range(len(shots))) + f"concat={len(shots)}:v=1:a=1[v][a]"]
    length = sum(map(seconds, recipe.sound)) if recipe.sound else sum(length for *_, length in shots)
    encoding = ["-c:v", "libx264", "-preset", "veryfast", "-crf", 20, "-pix_fmt", "yuv420p", "-t", length]
    footage.ffmpeg(*inputs, "-filter_complex", ";".join(graph), "-map", "[v]", "-map", "[a]", *encoding, target)
