"""Two datasets of the same footage, built with the defaults. Each trains on the shows that the other tests on."""

import csv
import shutil
from pathlib import Path

import gift
from benchmarks.shared import scratch
from tests.shared_data import MEDIA

FOLDS = (1, 2)
# A show is MUStARD's name for it, or else a file's first word. Friends is in MELD and in the sitcom scenes too.
_FIRST_SIDE = {"FRIENDS", "dia29", "sitcom", "lecture", "acted", "monologue", "film"}


def shows() -> dict[Path, str]:
    with open(MEDIA / "mustard.csv") as file:
        by_name = {row["video"]: row["show"] for row in csv.DictReader(file)}
    folders = ("talk", "mustard", "meld", "videos")
    videos = sorted(path for folder in folders for path in (MEDIA / folder).rglob("*.*"))
    return {path: by_name.get(path.name, path.stem.replace("_", "-").split("-")[0]) for path in videos}


def fold_dataset(fold: int) -> gift.Dataset:
    """Both are built in one folder, so that the footage is perceived once."""
    folder, out = scratch("learning") / f"fold-{fold}", scratch("learning") / "build"
    if not folder.exists():
        rows = [(path, "train" if (show in _FIRST_SIDE) == (fold == 1) else "test") for path, show in shows().items()]
        with open(manifest := out.with_name("sources.csv"), "w", newline="") as file:
            csv.writer(file).writerows([("video", "split"), *rows])
        gift.build(manifest, out, progress=False)
        shutil.copytree(out, partial := folder.with_suffix(".partial"), ignore=lambda *_: ["work"], dirs_exist_ok=True)
        partial.rename(folder)
    return gift.Dataset(folder)
