"""What the face perceiver keeps of each head's pose and motion, for behaviour to be read from."""

from msgspec import Struct

from gift.transforms.elements import Tracked


class HeadSeries(Struct, frozen=True):
    """A track's measures at each of its frames. NaN is a frame where that measure failed, or was not taken."""

    track: str
    shot: int
    times: list[float]
    # The face's centre, from the left, and its width. In pixels.
    x: list[float]
    size: list[float]
    # As in Shape.
    yaw: list[float]
    pitch: list[float]
    facing: list[float]  # As in Region. It stands in where the mesh fails, as it does in profile.
    # As in Motion.
    across: list[float]
    down: list[float]


class TrackedHeads(Tracked, frozen=True):
    heads: list[HeadSeries] = []
