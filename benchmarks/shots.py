"""Precision and recall of shot changes, beside release 4b6b8fe, and beside PySceneDetect where it is installed.

The thresholds were chosen on the tuning scenes. `python -m benchmarks.shots tuning` shows those.
"""

import contextlib
import importlib.util
import runpy
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
from msgspec.structs import replace

from benchmarks.release import LAST_RELEASE
from benchmarks.shared import print_table, scratch
from benchmarks.shot_footage import sources
from benchmarks.shot_labels import HELD_OUT, TUNING
from gift.pipelines.settings import Settings
from gift.schemas.types import PREVIEW_RATE, Span
from gift.transforms.decode.command import decode_command
from gift.transforms.decode.filling import filling
from gift.transforms.decode.reading import open_spool
from gift.transforms.decode.shots import shot_changes
from gift.transforms.decode.spool import Spool, in_colour
from gift.transforms.ingest.probe import probe

_SLACK = 0.2  # Seconds by which a boundary may lie outside its transition.

Rule = Callable[[Spool], list[float]]


@dataclass
class Score:
    true: int = 0
    given: int = 0
    off_middle: list[float] = field(default_factory=list)  # For each one found.

    def add(self, boundaries: list[float], changes: list[Span]) -> None:
        """A second boundary in one transition is a false one."""
        self.true += len(changes)
        self.given += len(boundaries)
        for change in changes:
            middle = (change.start + change.end) / 2
            if errors := [abs(boundary - middle) for boundary in boundaries if change.holds(boundary, _SLACK)]:
                self.off_middle.append(min(errors))

    def row(self) -> dict[str, object]:
        found = len(self.off_middle)
        return {
            "precision": f"{found}/{self.given}",
            "recall": f"{found}/{self.true}",
            "median s off the middle": statistics.median(self.off_middle) if found else "",
        }


def rules() -> dict[str, Rule]:
    code = scratch("shots") / "release.py"
    shown = subprocess.check_output(
        ["git", "show", f"{LAST_RELEASE}:transforms/decode/cuts.py"], cwd=Path(__file__).parent
    )
    code.write_bytes(shown.replace(b"transforms.models", b"transforms.networks"))  # That folder has moved.
    release = runpy.run_path(str(code))["shot_changes"]
    found: dict[str, Rule] = {
        "release": lambda spool: release(spool.times, (jpeg(spool, at) for at in range(len(spool.times)))),
        "now": lambda spool: shot_changes(spool.thumbnails()),
    }
    if importlib.util.find_spec("scenedetect"):
        found["PySceneDetect"] = scenedetect
    return found


def jpeg(spool: Spool, index: int) -> bytes:
    return cv2.imencode(".jpg", in_colour(spool.frame(index)))[1].tobytes()


def scenedetect(spool: Spool) -> list[float]:
    """Its detectors of cuts and of fades, with their default thresholds, on the same frames."""
    from scenedetect import AdaptiveDetector, FrameTimecode, ThresholdDetector

    shortest = PREVIEW_RATE // 2
    detectors = [AdaptiveDetector(min_scene_len=shortest), ThresholdDetector(min_scene_len=shortest)]
    found = set()
    for index in range(len(spool.times)):
        picture = cv2.pyrDown(in_colour(spool.frame(index)))
        for detector in detectors:
            found |= {
                cut.frame_num for cut in detector.process_frame(FrameTimecode(index, float(PREVIEW_RATE)), picture)
            }
    return [spool.times[index] for index in sorted(found)]


@contextlib.contextmanager
def decoded(path: Path) -> Iterator[Spool]:
    settings = Settings()
    pictures = replace(probe(path, settings.ingest), sounds=[], subtitles=[])
    with open_spool(pictures, settings.decode) as spool:
        command = decode_command(path, pictures, settings.decode, PREVIEW_RATE, spool.folder)
        list(filling(spool, command, path, pictures, settings.ingest))
        yield spool


def main(name: str = "held-out") -> None:
    cv2.setNumThreads(1)
    compared, rows, played = rules(), [], 0.0
    cost = dict.fromkeys(compared, 0.0)
    for kind, of_kind in sources({"held-out": HELD_OUT, "tuning": TUNING}[name], name):
        scores = {rule: Score() for rule in compared}
        for source in of_kind:
            with decoded(source.path) as spool:
                played += spool.seconds
                for rule, find in compared.items():
                    began = time.process_time()
                    found = [boundary - spool.times[0] for boundary in find(spool)]
                    cost[rule] += time.process_time() - began
                    scores[rule].add([at for at in found if at < source.labelled_seconds], source.changes)
        rows += [{"sources": kind, "rule": rule, **score.row()} for rule, score in scores.items()]
    print_table(rows)
    print_table([{"rule": rule, "processor s a minute": 60 * seconds / played} for rule, seconds in cost.items()])


if __name__ == "__main__":
    main(*sys.argv[1:])
