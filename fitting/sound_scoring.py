"""When a marked sound counts as found, and a detection as false."""

from collections.abc import Sequence

from fitting.sound_recordings import Mark
from gift.schemas.types import Span
from gift.transforms.perceive.sound_detector import Detection

_SLACK_SECONDS = 0.3  # Marks are read from plots.


def match(mark: Mark, detections: Sequence[Detection]) -> Detection | None:
    same = [detection for detection in detections if detection.event == mark.event and detection.overlap(mark) > 0]
    return max(same, key=mark.overlap, default=None)


def is_false(detection: Detection, marks: Sequence[Mark]) -> bool:
    near = Span(detection.start - _SLACK_SECONDS, detection.end + _SLACK_SECONDS)
    return not any(mark.event == detection.event and mark.overlap(near) > 0 for mark in marks)
