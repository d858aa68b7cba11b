"""Where each face of one frame is, in words that a viewer can follow."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import TypeVar

K = TypeVar("K")
Box = Sequence[float]
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_ROW_NAMES = {2: ("top", "bottom"), 3: ("top", "middle", "bottom")}
_COLUMN_NAMES = {2: ("left", "right"), 3: ("left", "centre", "right")}
# Of the frame.
_LEFT_OF, _RIGHT_OF = 0.36, 0.64
_MIDDLE, _CENTRED = (0.3, 0.7), (0.4, 0.6)
_FAR_OFF_HEIGHT, _CLOSE_UP_HEIGHT = 0.12, 0.3
_LEAST_ROW_GAP, _MOST_ROW_SPREAD = 0.16, 0.14
_LEAST_GALLERY_HEIGHT = 0.28
_CLEAR_GAP = 0.7  # Face widths between two faces whose order anyone would see.
_MOST_SIZE_RATIO = 2.5
_FEWEST_IN_A_GROUP, _FEWEST_IN_A_GALLERY = 3, 4
_MOST_IN_A_ROW = 6


def centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def holds_centre(outer: Box, inner: Box) -> bool:
    left, top, right, bottom = outer
    x, y = centre(inner)
    return left <= x <= right and top <= y <= bottom


def places_in(boxes: Mapping[K, Box], *, counting: bool = True) -> dict[K, str]:
    """A face whose place is unclear is left out."""
    if rows := gallery_rows(boxes):
        return _gallery_places(rows, boxes)
    order = sorted(boxes, key=lambda key: centre(boxes[key])[0])
    if len(order) == 2:
        upper, lower = sorted(order, key=lambda key: centre(boxes[key])[1])
        across, down = (b - a for a, b in zip(centre(boxes[upper]), centre(boxes[lower]), strict=True))
        if down >= max(_LEAST_GALLERY_HEIGHT, 2 * abs(across)):
            return {upper: "at the top", lower: "at the bottom"}
    places = {}
    for at, key in enumerate(order):
        neighbours = [boxes[other] for other in order[max(0, at - 1) : at + 2] if other != key]
        if all(_is_clear_of(boxes[key], other) for other in neighbours):
            places[key] = _place_in_row(at, len(order) - at - 1, centre(boxes[key])[0], counting=counting)
    return {key: place for key, place in places.items() if place}


def place_at_a_glance(key: K, boxes: Mapping[K, Box]) -> str | None:
    """In one frame. Faces are often missed there, so it never counts along a row, nor orders a far-off group."""
    box = boxes[key]
    if len(boxes) >= _FEWEST_IN_A_GROUP and box[3] - box[1] < _FAR_OFF_HEIGHT and not gallery_rows(boxes):
        return None
    if len(boxes) > 1:
        return places_in(boxes, counting=False).get(key)
    if box[3] - box[1] >= _CLOSE_UP_HEIGHT:
        return "in close-up"
    x = centre(box)[0]
    return "on the left" if x < _CENTRED[0] else "on the right" if x > _CENTRED[1] else "in the middle"


def coordinates(box: Box) -> str:
    """Where no plainer place is safe."""
    across, down = (round(100 * share) for share in centre(box))
    return f"{across}% across and {down}% down the picture"


def gallery_rows(boxes: Mapping[K, Box]) -> list[list[K]] | None:
    """Faces of like size in level, well-parted rows, as a call shows them. Each row is from the left."""
    heights = [box[3] - box[1] for box in boxes.values()]
    if len(boxes) < _FEWEST_IN_A_GALLERY or max(heights) > _MOST_SIZE_RATIO * min(heights):
        return None
    rows: list[list[K]] = []
    gap = min(_LEAST_ROW_GAP, 1.2 * median(heights))
    for key in sorted(boxes, key=lambda key: centre(boxes[key])[1]):
        if rows and centre(boxes[key])[1] - centre(boxes[rows[-1][-1]])[1] < gap:
            rows[-1].append(key)
        else:
            rows.append([key])
    levels = [[centre(boxes[key])[1] for key in row] for row in rows]
    is_level = all(max(level) - min(level) < _MOST_ROW_SPREAD for level in levels)
    is_full = len({len(row) for row in rows[:-1]}) == 1 and len(rows[0]) >= max(2, len(rows[-1]))
    fills_frame = min(levels[-1]) - max(levels[0]) >= _LEAST_GALLERY_HEIGHT
    if not (is_level and is_full and fills_frame and max(len(rows), len(rows[0])) <= len(_ORDINALS)):
        return None
    return [sorted(row, key=lambda key: centre(boxes[key])[0]) for row in rows]


def _gallery_places(rows: list[list[K]], boxes: Mapping[K, Box]) -> dict[K, str]:
    """A short last row may be centred, or may have lost a face, so only those under a column have one."""
    columns = [centre(boxes[key])[0] for key in rows[0]]
    spacing = (columns[-1] - columns[0]) / (len(columns) - 1)
    places = {}
    for row_at, row in enumerate(rows):
        for at, key in enumerate(row):
            if len(row) < len(columns):
                offsets = [abs(centre(boxes[key])[0] - x) for x in columns]
                if min(offsets) > spacing / 4:
                    places[key] = f"{_ORDINALS[at]} from the left in the {_ORDINALS[row_at]} row"
                    continue
                at = offsets.index(min(offsets))
            places[key] = _window(row_at, at, len(rows), len(columns))
    return places


def _window(row: int, column: int, rows: int, columns: int) -> str:
    if rows not in _ROW_NAMES or columns not in _COLUMN_NAMES:
        return f"in the {_ORDINALS[row]} row and {_ORDINALS[column]} column"
    name = f"{_ROW_NAMES[rows][row]} {_COLUMN_NAMES[columns][column]}"
    return "in the centre" if name == "middle centre" else f"at the {name}"


def _is_clear_of(box: Box, other: Box) -> bool:
    return abs(centre(box)[0] - centre(other)[0]) >= _CLEAR_GAP * min(box[2] - box[0], other[2] - other[0])


def _place_in_row(to_the_left: int, to_the_right: int, x: float, *, counting: bool) -> str:
    """The frame must agree with the order, since someone whose face is hidden is there for a viewer too."""
    count = to_the_left + to_the_right + 1
    far = "far " if count > 3 else ""
    left_of, right_of = (_LEFT_OF, _RIGHT_OF) if count == 1 else (0.5, 0.5)
    if not to_the_left and x < left_of:
        return f"on the {far}left"
    if not to_the_right and x > right_of:
        return f"on the {far}right"
    if count == 3 and to_the_left == 1 and _MIDDLE[0] < x < _MIDDLE[1]:
        return "in the middle"
    if counting and 3 < count <= _MOST_IN_A_ROW and to_the_left and to_the_right:
        side, before = ("left", to_the_left) if to_the_left <= to_the_right else ("right", to_the_right)
        return f"{_ORDINALS[before]} from the {side}"
    return ""
