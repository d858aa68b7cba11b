"""Vocal emotion on RAVDESS's held-out actors, through a whole build: as it is, subtitled, and with another Whisper.

`python -m benchmarks.perception.voice_builds [--release] [WAY...]`
"""

from collections.abc import Sequence
from pathlib import Path

import click
import soundfile

from benchmarks.perception.builds import built_evidence
from benchmarks.shared import print_table, scratch
from fitting.voice_corpora import FITTING_ACTORS, ravdess_files
from gift.runtime.statistics import proportion
from gift.schemas.cues import Cue
from gift.schemas.types import Evidence

_SPARED = ("perceive.faces.enabled=false", "perceive.words.enabled=false")
_WAYS = {"default": (), "subtitles": (), "whisper-base": ("transcribe.model=openai/whisper-base",)}
_FILES_A_CELL = 2  # For each actor and emotion.
_SUBTITLE_MARGIN = 0.6  # Seconds. Each recording has about one of silence at either end.


def _sample() -> dict[Path, tuple[str, int]]:
    """As many of each emotion from each actor, spread over the intensities and the sentences."""
    cells: dict[tuple[str, int], list[Path]] = {}
    for path, emotion, actor in ravdess_files():
        if actor not in FITTING_ACTORS:
            cells.setdefault((emotion, actor), []).append(path)
    return {
        paths[(actor + at * len(paths) // _FILES_A_CELL) % len(paths)]: (emotion, actor)
        for (emotion, actor), paths in cells.items()
        for at in range(_FILES_A_CELL)
    }


def _subtitled(path: Path) -> list[Path]:
    """A line of made-up words, timed as loosely as subtitles are."""
    subtitles = scratch("perception/subtitles") / f"{path.stem}.srt"
    times = (_SUBTITLE_MARGIN, soundfile.info(path).duration - _SUBTITLE_MARGIN)
    start, end = (f"00:00:{time:06.3f}".replace(".", ",") for time in times)
    subtitles.write_text(f"1\n{start} --> {end}\nThey are waiting by the door.\n", encoding="utf-8")
    return [path, subtitles]


def _strongest(evidence: Sequence[Evidence]) -> str | None:
    claims = [item for item in evidence if (item.modality, item.cue) == ("voice", Cue.EMOTION)]
    return max(claims, key=lambda item: item.confidence).label if claims else None


def _row(name: str, outcomes: Sequence[tuple[str | None, str]]) -> dict[str, object]:
    right = [claim == truth for claim, truth in outcomes if claim]
    return {
        "build": name,
        "files": len(outcomes),
        "claims right": proportion(sum(right), len(right)),
        "coverage": proportion(len(right), len(outcomes)),
    }


@click.command(help=__doc__)
@click.option("--release", is_flag=True, help="Build with the last release.")
@click.argument("ways", nargs=-1, type=click.Choice(list(_WAYS)))
def main(release: bool, ways: Sequence[str]) -> None:
    sample, rows = _sample(), []
    for way in ways or _WAYS:
        files = [file for path in sample for file in (_subtitled(path) if way == "subtitles" else [path])]
        evidence = built_evidence(f"ravdess-{way}", files, (*_SPARED, *_WAYS[way]), release=release)
        for group, parities in {"": (0, 1), ", men": (1,), ", women": (0,)}.items():
            own = {path: emotion for path, (emotion, actor) in sample.items() if actor % 2 in parities}
            rows.append(_row(way + group, [(_strongest(evidence[path.name]), own[path]) for path in own]))
    print_table(rows)


if __name__ == "__main__":
    main()
