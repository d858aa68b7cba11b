"""Frame strips to label behaviour on: `python -m benchmarks.behaviour.strips VIDEO START END X Y SIZE PICTURE`.

The crop is a fixed square that the labeller chooses, so nothing that gift tracks or measures shapes the labels.
X and Y are its centre, as shares of the frame, and SIZE is its side, as a share of the frame's height.
"""

from pathlib import Path

import av
import click
import numpy as np
from PIL import Image, ImageDraw

_TILE, _COLUMNS, _RULES = 160, 10, 6
_SLICE_HEIGHT = 240


def crops(video: Path, start: float, end: float, x: float, y: float, size: float) -> list[tuple[float, Image.Image]]:
    found = []
    with av.open(str(video)) as container:
        origin = (container.start_time or 0) / av.time_base
        container.seek(int((origin + start) * av.time_base))
        for frame in container.decode(video=0):
            time = frame.time - origin
            if time >= end:
                break
            if time >= start:
                across, down, half = x * frame.width, y * frame.height, size * frame.height / 2
                box = across - half, down - half, across + half, down + half
                found.append((time, frame.to_image().crop(box).resize((_TILE, _TILE))))
    return found


def strip(frames: list[tuple[float, Image.Image]], rate: float) -> Image.Image:
    """Tiles with fixed ticks. Below, the middle column and then the middle row through time: a nod waves the first."""
    times = np.array([time for time, _ in frames])
    shown = [frames[np.abs(times - time).argmin()] for time in np.arange(times[0], times[-1], 1 / rate)]
    width, height = _COLUMNS * _TILE, -(-len(shown) // _COLUMNS) * _TILE
    sheet = Image.new("RGB", (width, height + 2 * _SLICE_HEIGHT))
    draw = ImageDraw.Draw(sheet)
    for at, (time, picture) in enumerate(shown):
        left, top = at % _COLUMNS * _TILE, at // _COLUMNS * _TILE
        sheet.paste(picture, (left, top))
        for level in np.linspace(top, top + _TILE, _RULES + 1)[1:-1]:
            draw.line([left, level, left + 14, level], "cyan")
        draw.text((left + 16, top), f"{time:.2f}", "yellow", font_size=14, stroke_width=2, stroke_fill="black")
    pixels = np.array([picture for _, picture in frames])
    middle = slice(_TILE // 2 - 8, _TILE // 2 + 8)
    for at, through in enumerate([pixels[:, :, middle].mean(2), pixels[:, middle].mean(1)]):
        picture = Image.fromarray(through.swapaxes(0, 1).astype(np.uint8)).resize((width, _SLICE_HEIGHT))
        sheet.paste(picture, (0, height + at * _SLICE_HEIGHT))
    for time in np.arange(np.ceil(2 * times[0]) / 2, times[-1], 0.5):
        across = width * (np.searchsorted(times, time) + 0.5) / len(times)
        draw.text(
            (across, height + _SLICE_HEIGHT - 8),
            f"|{time:.1f}",
            "yellow",
            font_size=14,
            stroke_width=2,
            stroke_fill="black",
        )
    return sheet


@click.command(help=__doc__)
@click.argument("video", type=click.Path(exists=True, path_type=Path))
@click.argument("numbers", type=float, nargs=5, metavar="START END X Y SIZE")
@click.argument("picture", type=Path)
@click.option("--rate", default=8.0, help="Tiles a second.")
def main(video: Path, numbers: tuple[float, ...], picture: Path, rate: float) -> None:
    strip(crops(video, *numbers), rate).save(picture)


if __name__ == "__main__":
    main()
