"""Describes each track from its portraits: vectors to link it by, its clothes, and whether it is a living face."""

import itertools
from collections.abc import Sequence, Sized
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from gift.schemas.types import Track
from gift.transforms.clip import ClipView
from gift.transforms.decode.frames import stored_frame
from gift.transforms.elements import FaceSeries, Look, Looks, Portrait, Tracked
from gift.transforms.networks.appearance_encoder import AppearanceEncoder
from gift.transforms.networks.clip_towers import ImageTower
from gift.transforms.networks.zero_shot import ZeroShot
from gift.transforms.people.clothes import DARK, ON_THE_HEAD, TOPS
from gift.transforms.people.crowds import CROWD, CROWD_OR_NOT, SURE_OF_CROWD, busy_shots
from gift.transforms.people.liveness import FACE_OR_NOT, STATUE_OR_NOT, is_flat_picture, is_no_face, is_statue
from gift.transforms.perceive.portraits import REACH_DOWN, part_of, pixels_of

_TOWER_PIXELS = 160
_VIEWS = 3
_HEAD_VIEWS = 2
# Across, top and bottom, in face widths from the face's centre.
_HEAD, _BUST, _CHEST = (0.75, -0.95, 0.65), (1.1, -0.9, 1.5), (0.7, 1.0, 2.2)
_CLOTHES_ACROSS, _CLOTHES_TOP = 0.9, 0.6
_ROOM_FOR_COLOURS, _ROOM_FOR_CLOTHES = 1.25, 1.3
_LAB_BINS, _LAB_RANGES, _LAB_BLUR = (8, 14, 14), ((0, 256), (72, 184), (72, 184)), (0.8, 0.5, 0.5)
_BEYOND_THE_FRAME = 2  # Padding and letterbox bars are this dark.
_FEWEST_CHEST_PIXELS = 200
_DARK_BELOW = 70  # Of 255.


class _Seen(NamedTuple):
    """A track, with the few of its portraits that are read."""

    track: Track
    series: FaceSeries
    portraits: Sequence[Portrait]
    pictures: list[np.ndarray]

    @classmethod
    def of(cls, track: Track, series: FaceSeries, portraits: Sequence[Portrait]) -> "_Seen":
        count = min(len(portraits), _VIEWS)
        views = [portraits[at] for at in np.linspace(0, len(portraits) - 1, count).round().astype(int)]
        # Every other view is mirrored, so that it matters less which way someone faces.
        pictures = [np.ascontiguousarray(pixels_of(view)[:, :: (-1) ** at]) for at, view in enumerate(views)]
        return cls(track, series, portraits, pictures)

    def heads(self) -> list[np.ndarray]:
        return [_in_an_oval(part_of(picture, *_HEAD)) for picture in self.pictures[-_HEAD_VIEWS:]]

    def chests(self) -> list[np.ndarray]:
        """The fullest view of their top; none where it is always out of the frame."""
        best = max(self.portraits, key=lambda portrait: min(portrait.room_below, REACH_DOWN))
        if best.room_below < _ROOM_FOR_CLOTHES:
            return []
        return [part_of(pixels_of(best), _CLOTHES_ACROSS, _CLOTHES_TOP, min(best.room_below, REACH_DOWN))]


class LookReader:
    def __init__(self, appearance_model: str, clothes_model: str) -> None:
        self._encoder = AppearanceEncoder(appearance_model)
        self._tower = ImageTower(clothes_model, image_size=_TOWER_PIXELS)
        self._choose = ZeroShot(clothes_model, [TOPS, *ON_THE_HEAD, FACE_OR_NOT, STATUE_OR_NOT, CROWD_OR_NOT])

    def read(self, clip: ClipView) -> Looks:
        tracked = clip.result("faces", Tracked)
        crowds = []
        for shot, time in busy_shots(tracked.tracks, clip.ref, clip.timeline):
            frame = stored_frame(clip.frames[clip.timeline.frame_times.index(time)])
            if self._choose(self._tower([Image.fromarray(frame)]), CROWD_OR_NOT)[CROWD] >= SURE_OF_CROWD:
                crowds.append(shot)
        return Looks(self._looks(tracked), crowds)

    def _looks(self, tracked: Tracked) -> list[Look]:
        """Without what the detector mistook for a face. Each network takes all the clip's tracks at once."""
        described = zip(tracked.tracks, tracked.series, strict=True)
        seen = [_Seen.of(track, series, tracked.portraits[series.track]) for track, series in described]
        heads = self._embedded([own.heads() for own in seen])
        faces = [
            (own, vectors)
            for own, vectors in zip(seen, heads, strict=True)
            if not is_no_face(own.series, self._choose(vectors, FACE_OR_NOT))
        ]
        if not faces:
            return []
        chests = self._embedded([own.chests() for own, _ in faces])
        busts = [[part_of(picture, *_BUST) for picture in own.pictures] for own, _ in faces]
        wholes, patches = (_regrouped(part, busts) for part in self._encoder(list(itertools.chain(*busts))))
        return [self._look(*face, *rest) for face, *rest in zip(faces, chests, wholes, patches, strict=True)]

    def _embedded(self, groups: Sequence[Sequence[np.ndarray]]) -> list[np.ndarray]:
        images = [Image.fromarray(picture) for group in groups for picture in group]
        return _regrouped(self._tower(images) if images else np.zeros(0), groups)

    def _look(
        self, seen: _Seen, heads: np.ndarray, chests: np.ndarray, wholes: np.ndarray, patches: np.ndarray
    ) -> Look:
        worn = {}
        for chest in seen.chests():
            brightness = chest.max(2)[len(chest) // 4 :]
            worn = self._choose(chests, TOPS) | {DARK: round(float(np.mean(brightness < _DARK_BELOW)), 3)}
        worn |= {name: share for choice in ON_THE_HEAD for name, share in self._choose(heads, choice).items() if name}
        return Look(
            seen.track,
            seen.series,
            head=_stored(heads),
            bust=_stored(wholes),
            figure=_stored(patches[:, 1:-1, 2:-2].mean((1, 2))),
            colours=_stored(_chest_colours(seen.portraits)),
            face_pixels=int(np.median([portrait.face_pixels for portrait in seen.portraits])),
            worn=worn,
            is_alive=not (is_flat_picture(seen.series) or is_statue(self._choose(heads, STATUE_OR_NOT))),
        )


def _regrouped(rows: np.ndarray, groups: Sequence[Sized]) -> list[np.ndarray]:
    return np.split(rows, np.cumsum([len(group) for group in groups])[:-1])


def _in_an_oval(head: np.ndarray) -> np.ndarray:
    """On grey, so that two people are not alike for sharing a wall."""
    height, width = head.shape[:2]
    mask = np.zeros((height, width), np.float32)
    cv2.ellipse(mask, (width // 2, height // 2), (round(0.42 * width), height // 2), 0, 0, 360, 1, -1)
    mask = cv2.GaussianBlur(mask, (0, 0), 2)[..., None]
    return (head * mask + 128 * (1 - mask)).astype(np.uint8)


def _chest_colours(portraits: Sequence[Portrait]) -> np.ndarray:
    """[views, bins] roots of histograms, whose product is then Bhattacharyya's coefficient."""
    roots = []
    for portrait in portraits:
        chest = part_of(pixels_of(portrait), *_CHEST)
        lab = cv2.cvtColor(chest, cv2.COLOR_RGB2LAB)[chest.max(2) > _BEYOND_THE_FRAME]
        if portrait.room_below > _ROOM_FOR_COLOURS and len(lab) >= _FEWEST_CHEST_PIXELS:
            roots.append(np.sqrt(gaussian_filter(_histogram(lab), _LAB_BLUR)).ravel())
    return np.array(roots)


def _histogram(lab: np.ndarray) -> np.ndarray:
    """A colour beyond the ranges counts in the nearest bin."""
    low, high = np.transpose(_LAB_RANGES)
    bins = (lab.astype(int) - low) * _LAB_BINS // (high - low)
    cells = np.ravel_multi_index(bins.T, _LAB_BINS, mode="clip")
    return np.bincount(cells, minlength=np.prod(_LAB_BINS)).reshape(_LAB_BINS).astype(float)


def _stored(vectors: np.ndarray) -> bytes:
    """The unit vector of their mean direction."""
    if not len(vectors):
        return b""
    mean = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).mean(0)
    return (mean / np.linalg.norm(mean)).astype(np.float16).tobytes()
