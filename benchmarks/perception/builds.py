"""The evidence that a whole build gives for each of some files."""

import shutil
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import gift
from benchmarks.release import release_command
from benchmarks.shared import scratch, timed
from gift.schemas.types import Evidence

# None of these bears on an emotion claim.
_SPARED = ("perceive.scene.enabled=false", "perceive.sounds.enabled=false", "decode.frames=2", "questions.per_task=1")


def built_evidence(
    name: str, files: Sequence[Path], settings: Sequence[str] = (), *, release: bool = False
) -> dict[str, list[Evidence]]:
    """By file name. A file of which the dataset has no clip has no evidence."""
    folder = scratch(f"perception/{name}-release" if release else f"perception/{name}")
    sources, out = folder / "sources", folder / "out"
    shutil.rmtree(sources, ignore_errors=True)
    sources.mkdir()
    for path in files:
        (sources / path.name).symlink_to(path)
    command = release_command() if release else [sys.executable, "-m", "gift"]
    options = [part for setting in (*_SPARED, *settings) for part in ("--set", setting)]
    timed([*command, "build", sources, "--out", out, *options])
    evidence = defaultdict(list)
    for clip in gift.Dataset(out).clips():
        evidence[Path(clip.source_uri).name] += clip.evidence
    return evidence
