"""What the speech encoder hears in each clip that the sound detector is fitted on."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from benchmarks.shared import scratch
from fitting.sound_mixtures import Composer
from fitting.sound_recordings import FOLDS, Mark, Recording, bursts, footage, lines
from gift.transforms.hear.states import hear, load_encoder

_COMPOSED_A_FOLD = 340
_TIMES_UNDER_SPEECH = 4
_EVERY_NTH_LINE = 5


class Example(NamedTuple):
    name: str
    states: np.ndarray
    marks: list[Mark]


def fitting_folds() -> list[list[Example]]:
    return [_examples(fold) for fold in FOLDS]


def heard(name: str, recordings: Callable[[], Iterable[Recording]]) -> list[Example]:
    """Kept between runs."""
    path = scratch("features") / f"{name}.pickle"
    if not path.exists():
        encoder, clips = load_encoder(), tqdm(recordings(), desc=name, mininterval=10)
        path.write_bytes(pickle.dumps([Example(clip.name, hear(encoder, clip.samples), clip.marks) for clip in clips]))
    return pickle.loads(path.read_bytes())


def _examples(fold: int) -> list[Example]:
    under_speech = heard(
        f"sounds-{fold}-under-speech", lambda: Composer(fold).laughs_and_cries_under_speech(_TIMES_UNDER_SPEECH)
    )
    return heard(f"sounds-{fold}", lambda: _recordings(fold)) + under_speech


def _recordings(fold: int) -> Iterator[Recording]:
    yield from (clip for clip in (*bursts(), *lines()[::_EVERY_NTH_LINE], *footage()) if clip.fold == fold)
    yield from Composer(fold).clips(_COMPOSED_A_FOLD)
