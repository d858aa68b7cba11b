import tracemalloc

import cv2
import numpy as np
import pytest

from gift.transforms.decode.scenes import opens_a_scene
from gift.transforms.decode.shots import shot_changes
from gift.transforms.decode.thumbnails import Thumbnails, thumbnail

RATE = 12
WIDTH, HEIGHT = 160, 96


def view(seed, width=WIDTH):
    """Smooth patches, in colours of its own."""
    draw = np.random.default_rng(seed)
    patches = draw.uniform(0, 130, (12, width // 8, 3)) + draw.uniform(0, 120, 3)
    return cv2.resize(patches, (width, HEIGHT), interpolation=cv2.INTER_CUBIC)


A, B, C, D = map(view, range(4))
WIDE = view(9, 8 * WIDTH)


def film(picture_at, seconds=6, rate=RATE, noise=1.0):
    times = [round(index / rate, 3) for index in range(int(seconds * rate))]

    def small(index):
        grain = np.random.default_rng(index).normal(0, noise, (HEIGHT, WIDTH, 1))
        coded = cv2.imencode(".jpg", (picture_at(times[index]) + grain).clip(0, 255).astype(np.uint8))[1]
        return thumbnail(cv2.imdecode(coded, cv2.IMREAD_COLOR))

    return Thumbnails(times, small)


def reverse_shots(time):
    return B if 2 <= time < 4 else A


def progress(time, seconds):
    return np.clip((time - 3) / seconds + 0.5, 0, 1)


def boxed(picture):
    return np.pad(cv2.resize(picture, (64, 40)), ((28, 28), (48, 48), (0, 0)))


def captioned(picture, time):
    words = str(7 ** (9 + int(time / 0.7)))[:9]
    return cv2.putText(picture.clip(0, 255).astype(np.uint8), words, (15, 88), 0, 0.6, (255, 255, 255), 2)


def panned(left):
    return WIDE[:, int(left) : int(left) + WIDTH]


def passed_by(time):
    picture, left = A.copy(), int((time - 2) * 200)
    columns = np.arange(left - 60, left)
    shown = (columns >= 0) & (columns < WIDTH)
    picture[:, columns[shown]] = B[:, :60][:, shown]
    return picture


@pytest.mark.parametrize(
    "treated",
    [
        pytest.param(lambda picture, _: picture, id="plain"),
        pytest.param(lambda picture, _: picture * 0.1, id="dark"),
        pytest.param(lambda picture, _: 120 + picture * 0.1, id="low contrast"),
        pytest.param(lambda picture, _: boxed(picture), id="boxed"),
        pytest.param(lambda picture, time: captioned(picture * 0.3, time), id="captioned"),
        pytest.param(lambda picture, time: picture * (0.1 if 2 <= time < 4 else 1), id="one dark shot"),
    ],
)
def test_cuts_are_found(treated):
    assert shot_changes(film(lambda time: treated(reverse_shots(time), time))) == [2, 4]


@pytest.mark.parametrize("seconds", [0.15, 0.3, 0.5, 1, 2])
def test_a_dissolve_is_one_change_at_its_middle(seconds):
    frames = film(lambda time: A + (B - A) * progress(time, seconds))
    assert shot_changes(frames) == pytest.approx([3], abs=0.1)


@pytest.mark.parametrize("through", [0, 255])
@pytest.mark.parametrize("seconds", [0.3, 1, 2])
def test_a_fade_is_one_change_at_its_middle(seconds, through):
    frames = film(lambda time: through + ((A if time < 3 else B) - through) * abs(2 * progress(time, seconds) - 1))
    assert shot_changes(frames) == pytest.approx([3], abs=0.1)


@pytest.mark.parametrize(
    "picture_at",
    [
        pytest.param(lambda time: panned(60 * time), id="slow pan"),
        pytest.param(lambda time: panned(400 * np.clip(time - 2, 0, 1)), id="whip pan"),
        pytest.param(lambda time: panned(20 + 12 * np.sin(time**2 * 50)), id="shake"),
        pytest.param(lambda time: A + 120 * (3 <= time < 3.1), id="flash"),
        pytest.param(lambda time: A + 255 * (3 <= time < 3.2), id="blinding flash"),
        pytest.param(lambda time: A * (0.4 if time < 3 else 1), id="light switched on"),
        pytest.param(lambda time: A * np.clip(min(time, 5.9 - time), 0, 1), id="fades in and out"),
        pytest.param(lambda time: captioned(A, time), id="captions"),
        pytest.param(passed_by, id="passer-by"),
    ],
)
def test_one_shot_stays_one(picture_at):
    assert shot_changes(film(picture_at)) == []


@pytest.mark.parametrize("rate", [0.5, RATE], ids=["few frames", "repeated frames"])
def test_frames_far_apart_are_a_cut_only_where_the_view_changes(rate):
    def picture_at(time):
        return panned(time // 2 * 100) if time < 8 else A

    assert shot_changes(film(picture_at, 12, rate, noise=0)) == [8]


@pytest.mark.parametrize("seconds", [0, 0.1, 0.2])
def test_the_shortest_sources_have_one_shot(seconds):
    assert shot_changes(film(lambda _: A, seconds)) == []


def test_a_scene_opens_where_no_earlier_shot_comes_back():
    order = [A, B, A, B, C, D, C, D]
    frames = film(lambda time: order[int(time)], len(order))
    shots = shot_changes(frames)
    assert shots == [1, 2, 3, 4, 5, 6, 7]
    assert [time for time in shots if opens_a_scene(frames, shots, time)] == [4]


def test_frames_are_not_all_kept():
    def peak(seconds):
        frames = Thumbnails([index / RATE for index in range(seconds * RATE)], lambda _: thumbnail(A.astype(np.uint8)))
        tracemalloc.start()
        shot_changes(frames)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(100) < 1.2 * peak(20)
