"""Which frames are embedded, and what the others get."""

import io

import numpy as np
import pytest
from PIL import Image

from gift.transforms.embed.frames import blend_of


def shot(seed, count, *, light=1.0, shift=1):
    """Frames of one picture that drifts."""
    wide = Image.fromarray(np.random.default_rng(seed).integers(0, 255, (6, 12, 3), np.uint8)).resize((400, 120))
    for at in range(count):
        jpeg = io.BytesIO()
        wide.crop((at * shift, 0, at * shift + 200, 120)).point(lambda value: value * light).save(jpeg, "JPEG")
        yield jpeg.getvalue()


def embedded(blend):
    return np.flatnonzero(blend.any(0)).tolist()


def test_a_still_picture_is_embedded_once_however_much_is_afforded():
    assert len(embedded(blend_of([*shot(0, 8, shift=0)], afforded=8))) == 1


def test_what_is_afforded_is_spread_over_a_slow_change():
    blend = blend_of([*shot(0, 12)], afforded=2)
    chosen = embedded(blend)
    assert len(chosen) == 3 and chosen[0] < 4 and chosen[-1] > 7
    assert blend.sum(1) == pytest.approx(1) and (blend[chosen] == np.eye(12)[chosen]).all()


@pytest.mark.parametrize("light", [1.0, 0.15])
def test_no_frame_gets_anything_of_another_shot_and_a_repeated_shot_is_free(light):
    shots = [0] * 5 + [1] + [2] * 5 + [0] * 5
    frames = [frame for seed, count in ((0, 5), (1, 1), (2, 5), (0, 5)) for frame in shot(seed, count, light=light)]
    blend = blend_of(frames, afforded=0)
    assert sorted(shots[at] for at in embedded(blend)) == [0, 1, 2]
    assert all(shots[frame] == shots[source] for frame, source in np.argwhere(blend))
