"""A contact sheet: a row of face pictures for each person, so that a wrong link is seen at a glance."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from gift.runtime import storage
from gift.runtime.errors import UsageError
from gift.schemas.types import Track
from gift.showing.clock import clock
from gift.showing.face_pictures import TILE, face_tile, picture_reader
from gift.showing.script import CastMember, Script
from gift.showing.stored import StoredClip

PICTURES_A_ROW = 8
# Pixels.
GAP, LABEL_WIDTH, ROW_HEIGHT = 6, 170, 156
_SOFTWARE = "gift contact sheet"
_SIGNATURE = f"tEXtSoftware\0{_SOFTWARE}".encode()
_SIGNED_WITHIN_BYTES = 128


class _Moment(NamedTuple):
    time: float
    box: list[float]
    clip: int


def check_sheet_target(uri: str) -> None:
    """An earlier sheet is replaced, and nothing else."""
    if not uri.lower().endswith(".png"):
        raise UsageError(f"--sheet needs a file name that ends in .png, and got {uri}.")
    storage.require_reachable(uri)
    try:
        is_own = storage.stat(uri) and _SIGNATURE in storage.read_start(uri, _SIGNED_WITHIN_BYTES)[0]
    except OSError as error:
        raise UsageError(f"Cannot read {uri}, which the sheet would replace: {error.strerror}.") from error
    if storage.exists(uri) and not is_own:
        raise UsageError(f"gift did not write {uri}, and would replace it. Move it, or choose another --sheet.")


def contact_sheet(script: Script, clips: Sequence[StoredClip]) -> bytes:
    """A PNG."""
    height = GAP + ROW_HEIGHT * max(1, len(script.people))
    sheet = Image.new("RGB", (LABEL_WIDTH + PICTURES_A_ROW * (TILE + GAP), height), "white")
    draw, large, small = ImageDraw.Draw(sheet), ImageFont.load_default(20), ImageFont.load_default(13)
    corners: defaultdict[int, list[tuple[_Moment, int, int]]] = defaultdict(list)
    for row, person in enumerate(script.people):
        top = GAP + row * ROW_HEIGHT
        draw.text((2 * GAP, top), person.id, "black", large)
        draw.multiline_text((2 * GAP, top + 32), _about(person), "dimgray", small)
        for column, moment in enumerate(_moments_of(person.id, clips)):
            left = LABEL_WIDTH + column * (TILE + GAP)
            draw.text((left, top + TILE + 2), clock(moment.time), "dimgray", small)
            corners[moment.clip].append((moment, left, top))
    if not script.people:
        draw.text((2 * GAP, GAP), "Nobody was found.", "black", large)
    for number, placed in corners.items():  # One clip's footage is in memory at a time.
        picture_at = picture_reader(clips[number].footage(), clips[number].span.start)
        for moment, left, top in placed:
            sheet.paste(face_tile(picture_at(moment.time), moment.box), (left, top))
    notes, png = PngImagePlugin.PngInfo(), io.BytesIO()
    notes.add_text("Software", _SOFTWARE)
    sheet.save(png, "PNG", pnginfo=notes)
    return png.getvalue()


def _about(person: CastMember) -> str:
    seen = f"in view {person.seconds_in_view:.1f} s" if person.seen else "never seen"
    heard = f"speaks {person.seconds_spoken:.1f} s" if person.heard else "never heard"
    return f"{seen}\n{heard}"


def _moments_of(person: str, clips: Sequence[StoredClip]) -> list[_Moment]:
    """Each track gets a picture before any gets a second, however short it is: a wrong link is often brief."""
    tracks = [(track, at) for at, clip in enumerate(clips) for track in clip.tracks if track.person == person]
    tracks = sorted((pair for pair in tracks if pair[0].times), key=lambda pair: pair[0].times[0])
    tracks = [tracks[at] for at in _spread(len(tracks), PICTURES_A_ROW)]
    counts = [1] * len(tracks)
    while 0 < sum(counts) < PICTURES_A_ROW:
        counts[max(range(len(tracks)), key=lambda at: len(tracks[at][0].times) / counts[at])] += 1
    return [moment for pair, count in zip(tracks, counts, strict=True) for moment in _along(*pair, count)]


def _along(track: Track, clip: int, count: int) -> Iterator[_Moment]:
    return (_Moment(track.times[at], track.boxes[at], clip) for at in _spread(len(track.times), count))


def _spread(length: int, most: int) -> list[int]:
    """The middle index of each of up to `most` equal parts."""
    count = min(length, most)
    return [int((part + 0.5) * length / count) for part in range(count)]
