"""Drawn frames and beeps for the made-up conversation."""

import bisect
import io

import cv2
import numpy as np
import soundfile
from PIL import Image, ImageDraw

from gift.schemas.types import SAMPLE_RATE
from gift.transforms.decode.assemble import h264
from gift.transforms.elements import Decoded
from tests.synthetic.scene import CUTS, SPAN


def drawn_media(number, *, light):
    """`light` has four tiny frames and no sound, for runs of many thousand clips."""
    draw = np.random.default_rng(number)
    count, size = (4, (18, 16)) if light else (32, (96, 54))
    shots = [Image.fromarray(draw.integers(0, 255, (8, 9, 3), np.uint8)).resize(size, 0) for _ in range(len(CUTS) + 1)]
    times = [round(SPAN.start + SPAN.seconds * (at + 0.5) / count, 3) for at in range(count)]
    frames = [_frame(shots[bisect.bisect(CUTS, time)], at) for at, time in enumerate(times)]
    if light:
        return Decoded(times, frames, None, shots=CUTS)
    preview = preview_of(zip([time - SPAN.start for time in times], frames, strict=True))
    return Decoded(times, frames, _beeps(draw), preview, times, CUTS)


def preview_of(timed_jpegs):
    pictures = ((time, np.asarray(Image.open(io.BytesIO(jpeg)))) for time, jpeg in timed_jpegs)
    return h264((time, cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420)) for time, picture in pictures)


def _frame(background, at):
    picture, jpeg = background.copy(), io.BytesIO()
    ImageDraw.Draw(picture).rectangle([at * 3, 0, at * 3 + 2, 4], fill="white")
    picture.save(jpeg, "JPEG", quality=30, optimize=True)
    return jpeg.getvalue()


def _beeps(draw):
    is_on = np.repeat(draw.random(round(10 * SPAN.seconds)) < 0.1, SAMPLE_RATE // 10)
    sound = io.BytesIO()
    soundfile.write(sound, 0.1 * is_on * np.sin(np.arange(len(is_on)) * np.pi / 16), SAMPLE_RATE, format="FLAC")
    return sound.getvalue()
