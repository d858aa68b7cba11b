"""What the face perceiver keeps of each head's pose and motion, for behaviour to be read from."""

from msgspec import Struct

from gift.transforms.elements import Tracked


class HeadSeries(Struct, frozen=True):
    """A track's measures at each of its frames. NaN is a frame where that measure failed, or was not taken."""

    track: str
    shot: int
    times: list[float]
    # The face's centre, from the frame's, and its width. In pixels.
    x: list[float]
    y: list[float]
    size: list[float]
    # As in Shape.
    yaw: list[float]
    pitch: list[float]
    eye_open: list[float]
    # As in Motion.
    across: list[float]
    down: list[float]


class TrackedHeads(Tracked, frozen=True):
    heads: list[HeadSeries] = []
