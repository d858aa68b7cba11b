"""Each person's behaviour as evidence."""

from collections.abc import Iterator, Mapping

import numpy as np

from gift.schemas.cues import Cue
from gift.schemas.labels import FaceLabel
from gift.schemas.types import Evidence, Span
from gift.transforms.behaviour.head_gestures import head_shakes, nods
from gift.transforms.behaviour.heads import Head
from gift.transforms.behaviour.looks import looks
from gift.transforms.perceive.head_series import TrackedHeads
from gift.transforms.perceive.perceiver import MEASURED


def behaviour_evidence(tracked: TrackedHeads, person_of_track: Mapping[str, str]) -> Iterator[Evidence]:
    heads = [Head(series, person_of_track.get(series.track), series.shot) for series in tracked.heads]
    tracks = {track.person: track for track in tracked.tracks}

    def item(head: Head, span: Span, cue: Cue, label: FaceLabel, toward: str | None = None) -> Evidence:
        track = tracks[head.series.track]
        box = track.boxes[int(np.abs(np.array(track.times) - span.start).argmin())]
        return Evidence(
            span.start,
            span.end,
            modality="face",
            person=head.person,
            cue=cue,
            label=label,
            box=box,
            origin=MEASURED,
            toward=toward,
        )

    for head in heads:
        if head.person:
            yield from (item(head, span, Cue.NOD, FaceLabel.NODDING) for span in nods(head))
            yield from (item(head, span, Cue.HEAD_SHAKE, FaceLabel.SHAKING_HEAD) for span in head_shakes(head))
    for look in looks(heads):
        yield item(look.head, look.span, Cue.GAZE, FaceLabel.LOOKING_AT, look.toward)
