"""Tells whom words such as "in the white shirt" fit, from the stored frames. No vector is kept."""

import functools
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from gift.schemas.types import Clip
from gift.transforms.people.places import Box, centre

if TYPE_CHECKING:
    from gift.transforms.networks.clip_towers import ImageTower, TextTower

_MOST_VIEWS = 3
_SAME_MOMENT_SECONDS = 0.2
_ACROSS, _ABOVE, _BELOW = 1.2, 1.0, 2.6  # In face sizes from its centre: the head and the chest.
# In cosines, after taking away what "a person" alone scores.
_LEAST_LEAD, _LEAST_FIT = 0.013, -0.01


class Looks:
    def __init__(self, model: str) -> None:
        self._model = model
        self._vectors: dict[tuple[str, str], np.ndarray | None] = {}

    def whom(self, clips: Sequence[Clip], description: str, people: Sequence[str]) -> str | None:
        """None unless it fits one of them clearly better than all the others."""
        described, plain = self._towers[1]([f"a photo of {description}.", "a photo of a person."])
        vectors = {person: self._vector(clips, person) for person in people}
        fits = {person: float(vector @ (described - plain)) for person, vector in vectors.items() if vector is not None}
        best, runner_up, *_ = [*sorted(fits.values(), reverse=True), -np.inf, -np.inf]
        return max(fits, key=fits.__getitem__) if best >= max(_LEAST_FIT, runner_up + _LEAST_LEAD) else None

    @functools.cached_property
    def _towers(self) -> tuple["ImageTower", "TextTower"]:
        from gift.transforms.networks.clip_towers import ImageTower, TextTower

        return ImageTower(self._model), TextTower(self._model)

    def _vector(self, clips: Sequence[Clip], person: str) -> np.ndarray | None:
        key = clips[0].clip_id, person
        if key not in self._vectors:
            sightings = [sighting for clip in clips for sighting in _sightings(clip, person)]
            spread = sightings[:: -(-len(sightings) // _MOST_VIEWS) or 1]
            self._vectors[key] = self._towers[0]([_bust(*sighting) for sighting in spread]).mean(0) if spread else None
        return self._vectors[key]


def _sightings(clip: Clip, person: str) -> list[tuple[bytes, Box]]:
    found: list[tuple[bytes, Box]] = []
    for track in clip.tracks:
        if track.person == person and track.times:
            for time, frame in zip(clip.frame_times, clip.frames, strict=True):
                if track.times[0] <= time <= track.times[-1]:
                    at = int(np.abs(np.array(track.times) - time).argmin())
                    found += [(frame, track.boxes[at])] if abs(track.times[at] - time) <= _SAME_MOMENT_SECONDS else []
    return found


def _bust(frame: bytes, box: Box) -> Image.Image:
    picture = Image.open(io.BytesIO(frame))
    (x, y), size = centre(box), (box[3] - box[1]) * picture.height
    x, y = x * picture.width, y * picture.height
    left, right = max(0, x - _ACROSS * size), min(picture.width, x + _ACROSS * size)
    return picture.crop((left, max(0, y - _ABOVE * size), right, min(picture.height, y + _BELOW * size)))
