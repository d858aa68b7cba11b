"""Describes each track from its portraits: vectors to link it by, its clothes, and whether it is a living face."""

from collections.abc import Sequence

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


class LookReader:
    def __init__(self, appearance_model: str, clothes_model: str) -> None:
        self._encoder = AppearanceEncoder(appearance_model)
        self._tower = ImageTower(clothes_model, image_size=_TOWER_PIXELS)
        self._choose = ZeroShot(clothes_model, [TOPS, *ON_THE_HEAD, FACE_OR_NOT, STATUE_OR_NOT, CROWD_OR_NOT])

    def read(self, clip: ClipView) -> Looks:
        tracked = clip.result("faces", Tracked)
        described = zip(tracked.tracks, tracked.series, strict=True)
        looks = [self._look(track, series, tracked.portraits[series.track]) for track, series in described]
        crowds = []
        for shot, time in busy_shots(tracked.tracks, clip.ref, clip.timeline):
            frame = stored_frame(clip.frames[clip.timeline.frame_times.index(time)])
            if self._choose(self._tower([Image.fromarray(frame)]), CROWD_OR_NOT)[CROWD] >= SURE_OF_CROWD:
                crowds.append(shot)
        return Looks([look for look in looks if look], crowds)

    def _look(self, track: Track, series: FaceSeries, portraits: Sequence[Portrait]) -> Look | None:
        """None for something that the detector mistook for a face."""
        count = min(len(portraits), _VIEWS)
        views = [portraits[at] for at in np.linspace(0, len(portraits) - 1, count).round().astype(int)]
        # Every other view is mirrored, so that it matters less which way someone faces.
        pictures = [np.ascontiguousarray(pixels_of(view)[:, :: (-1) ** at]) for at, view in enumerate(views)]
        heads = self._tower(
            [Image.fromarray(_in_an_oval(part_of(picture, *_HEAD))) for picture in pictures[-_HEAD_VIEWS:]]
        )
        if is_no_face(series, self._choose(heads, FACE_OR_NOT)):
            return None
        wholes, patches = self._encoder([part_of(picture, *_BUST) for picture in pictures])
        worn = {name: share for choice in ON_THE_HEAD for name, share in self._choose(heads, choice).items() if name}
        return Look(
            track,
            series,
            head=_stored(heads),
            bust=_stored(wholes),
            figure=_stored(patches[:, 1:-1, 2:-2].mean((1, 2))),
            colours=_stored(_chest_colours(portraits)),
            face_pixels=int(np.median([portrait.face_pixels for portrait in portraits])),
            worn=self._top(portraits) | worn,
            is_alive=not (is_flat_picture(series) or is_statue(self._choose(heads, STATUE_OR_NOT))),
        )

    def _top(self, portraits: Sequence[Portrait]) -> dict[str, float]:
        best = max(portraits, key=lambda portrait: min(portrait.room_below, REACH_DOWN))
        if best.room_below < _ROOM_FOR_CLOTHES:
            return {}
        chest = part_of(pixels_of(best), _CLOTHES_ACROSS, _CLOTHES_TOP, min(best.room_below, REACH_DOWN))
        brightness = chest.max(2)[len(chest) // 4 :]
        dark = round(float(np.mean(brightness < _DARK_BELOW)), 3)
        return self._choose(self._tower([Image.fromarray(chest)]), TOPS) | {DARK: dark}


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
            inside = np.clip(lab, *np.transpose(_LAB_RANGES))
            roots.append(np.sqrt(gaussian_filter(np.histogramdd(inside, _LAB_BINS, _LAB_RANGES)[0], _LAB_BLUR)).ravel())
    return np.array(roots)


def _stored(vectors: np.ndarray) -> bytes:
    """The unit vector of their mean direction."""
    if not len(vectors):
        return b""
    mean = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).mean(0)
    return (mean / np.linalg.norm(mean)).astype(np.float16).tobytes()
