"""A row of the sound benchmarks' tables."""

from collections.abc import Sequence

import numpy as np

from fitting.sound_recordings import Recording
from fitting.sound_scoring import is_false, match
from gift.runtime.statistics import proportion
from gift.transforms.perceive.sound_detector import Detection


def row(name: str, clips: Sequence[Recording], detections: Sequence[Sequence[Detection]]) -> dict:
    pairs = list(zip(clips, detections, strict=True))
    matches = [(mark, match(mark, own)) for clip, own in pairs for mark in clip.marks if mark.sure]
    errors = [abs(mark.start - hit.start) for mark, hit in matches if hit]
    false = sum(any(is_false(detection, clip.marks) for detection in own) for clip, own in pairs)
    return {
        "held out": name,
        "found": f"{len(errors)} of {len(matches)}: {proportion(len(errors), len(matches))}" if matches else "",
        "clips with a false event": f"{false} of {len(clips)}: {proportion(false, len(clips))}",
        "median error of the start": f"{np.median(errors):.2f} s" if errors else "",
    }
