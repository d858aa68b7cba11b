"""Real footage, and copies of it made with ffmpeg, as decoded clips. Both are kept between runs."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.shared import scratch
from gift.transforms.clip import ClipView
from tests.making import clips_of, ffmpeg
from tests.shared_data import MEDIA

PARTS = ("tuning", "held-out")
RE_ENCODED, TRIMMED, EXCERPT = "re-encoded", "trimmed", "3 s excerpt"
_CLIP_SECONDS = 15  # Short, so that many files have several clips, and their trimmed copies other cuts.
_COPIED_ONE_IN = {"talk": 1, "videos": 1, "mustard": 5, "dev_splits_complete": 5}
_COPIED_ONE_IN_OTHERS = 10
_SMALL = "-vf scale=w=320:h=320:force_original_aspect_ratio=decrease:force_divisible_by=2,fps=24"
_COARSE = "-sn -c:v libx264 -preset veryfast -crf 28 -pix_fmt yuv420p -c:a aac -ac 1 -ar 22050 -b:a 48k"
_EXCERPT_SECONDS = 3


class Footage(NamedTuple):
    path: Path
    clips: list[ClipView]
    copies: dict[str, list[ClipView]]


def footage(part: str) -> Iterator[Footage]:
    for number, path in enumerate(_files(PARTS.index(part))):
        clips = _clips(path)
        is_copied = number % _COPIED_ONE_IN.get(path.parent.name, _COPIED_ONE_IN_OTHERS) == 0
        yield Footage(path, clips, _copies(path, clips[-1].ref.end) if is_copied else {})


def _files(part: int) -> list[Path]:
    """The parts share no sitcom of MUStARD and no actor of RAVDESS, who says each sentence twice in each manner."""
    with (MEDIA / "mustard.csv").open() as table:
        sitcoms = [row["video"] for row in csv.DictReader(table) if (row["show"] == "FRIENDS") == bool(part)]
    return [
        *sorted(MEDIA.glob("talk/*"))[part::2],
        *sorted(MEDIA.glob("videos/*"))[part::2],
        *(MEDIA / "mustard" / name for name in sitcoms),
        *(sorted(MEDIA.glob("meld/*/*.mp4")) if part else []),
        *sorted(sorted(MEDIA.glob("ravdess/Actor_*"))[part].iterdir()),
    ]


def _copies(path: Path, seconds: float) -> dict[str, list[ClipView]]:
    """The trimmed copy and the excerpt are cut from the re-encoded one, and so are encoded twice."""
    folder = scratch("near-copies/copies")
    whole = _made(path, _SMALL, folder / f"{path.stem}.mp4")
    copies = {RE_ENCODED: whole}
    copies[TRIMMED] = _made(whole, f"-ss {0.23 * seconds:.3f} -t {0.7 * seconds:.3f}", folder / f"{path.stem}-t.mp4")
    if seconds > 2 * _EXCERPT_SECONDS:
        copies[EXCERPT] = _made(whole, f"-ss {0.41 * seconds:.3f} -t {_EXCERPT_SECONDS}", folder / f"{path.stem}-e.mp4")
    return {kind: _clips(copy) for kind, copy in copies.items()}


def _made(source: Path, options: str, target: Path) -> Path:
    if not target.exists():
        ffmpeg(f"{options} {_COARSE}", target.with_name("unfinished.mp4"), "-i", source).rename(target)
    return target


def _clips(path: Path) -> list[ClipView]:
    return clips_of(path, scratch("near-copies"), **{"decode.clip_seconds": _CLIP_SECONDS})
