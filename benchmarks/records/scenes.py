"""The scenes that records are measured on, and their build."""

import shutil
import sys
from pathlib import Path

from benchmarks.people.sitcoms import meld_dialogue
from benchmarks.shared import timed
from tests.shared_data import MEDIA

TUNING = ("drama-reverse-shots", "film-group", "split-screen-interview", "talk-show-small", "vertical-interview")
SIDES = ("tuning", "held-out")


def videos() -> list[Path]:
    talk = [path for path in sorted((MEDIA / "talk").glob("*.mp4")) if not path.stem.startswith("lecture")]
    return [*talk, meld_dialogue().path]


def side_of(source_uri: str) -> str | None:
    """None for any other source in the dataset, such as MUStARD's lines."""
    stem = Path(source_uri).stem
    if stem in TUNING:
        return "tuning"
    return "held-out" if stem == "meld-dialogue" or (MEDIA / "talk" / f"{stem}.mp4").exists() else None


def build(out: Path, paths: list[Path], *options: str) -> None:
    sources = out.with_name(f"{out.name}-sources")
    shutil.rmtree(sources, ignore_errors=True)
    sources.mkdir(parents=True)
    for path in paths:
        (sources / path.name).symlink_to(path)
    timed([sys.executable, "-m", "gift", "build", sources, "--out", out, *options])
