"""Other ways to find cries, and to make fewer false events: `python -m benchmarks.perception.sound_ways`."""

import functools
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.perception import sound_sets
from benchmarks.perception.sound_table import row
from benchmarks.shared import print_table
from fitting.sound_data import heard
from fitting.sound_recordings import HELD_OUT, bursts
from gift.schemas.types import SAMPLE_RATE, Timed
from gift.transforms.hear.states import STEP_SECONDS, hear, load_encoder, steps_between
from gift.transforms.networks.catalogue import locate
from gift.transforms.perceive.sound_detector import ONE_VOICE, Detection, SoundDetector, candidates
from gift.transforms.settings import SoundSettings

_SETS = ("laughs alone", "cries alone", "a laugh under a line, as loud", "MUStARD's lines, but for BBT")
_LOW_THRESHOLD, _HIGH_THRESHOLD = 0.4, 0.8
_REGULARISATION = 0.01
_OPENING_SECONDS = 1

Way = Callable[[np.ndarray, np.ndarray], list[Detection]]  # From a clip's samples and states.

_encoder = functools.cache(load_encoder)


@functools.cache
def _detector() -> SoundDetector:
    return SoundDetector.load(locate(SoundSettings().model))


def _heard_twice(samples: np.ndarray, states: np.ndarray) -> list[Detection]:
    """The second time half a step later, so that the steps fall elsewhere."""
    detector, delay = _detector(), round(STEP_SECONDS / 2 * SAMPLE_RATE)
    later = detector.scores(hear(_encoder(), np.pad(samples, (delay, 0))))[: len(states)]
    found = candidates((detector.scores(states) + later) / 2, list(detector.card.thresholds))
    return [one for one in found if one.confidence >= detector.card.thresholds[one.event]]


def _mean_state(states: np.ndarray, span: Timed) -> np.ndarray:
    return states[steps_between(span.start, span.end)].mean(0, dtype=np.float32).ravel()


@functools.cache
def _burst_classifier() -> Pipeline:
    fitting = [burst for burst in bursts() if burst.fold != HELD_OUT and any(map(burst.has, ONE_VOICE))]
    examples = heard("sounds, bursts for fitting", lambda: fitting)
    classifier = make_pipeline(StandardScaler(), LogisticRegression(C=_REGULARISATION, class_weight="balanced"))
    features = [_mean_state(example.states, example.marks[0]) for example in examples]
    return classifier.fit(features, [example.marks[0].event for example in examples])


def _named_whole(samples: np.ndarray, states: np.ndarray) -> list[Detection]:
    """The detector says where one voice makes a sound, and a classifier of whole bursts says which."""
    return [
        replace(one, event=str(_burst_classifier().predict([_mean_state(states, one)])[0]))
        if one.event in ONE_VOICE
        else one
        for one in _detector()(states, _LOW_THRESHOLD)
    ]


def _after_the_opening(samples: np.ndarray, states: np.ndarray) -> list[Detection]:
    """A line that is cut from a show may open on the end of the last one's laugh."""
    return [one for one in _detector()(states) if one.start > 0 or one.end > _OPENING_SECONDS]


WAYS: dict[str, Way] = {
    "the detector alone": lambda _, states: _detector()(states),
    f"every threshold at {_LOW_THRESHOLD}": lambda _, states: _detector()(states, _LOW_THRESHOLD),
    f"every threshold at {_HIGH_THRESHOLD}": lambda _, states: _detector()(states, _HIGH_THRESHOLD),
    "the mean of two hearings": _heard_twice,
    "named by a classifier of whole bursts": _named_whole,
    "none that opens the clip for a second or less": _after_the_opening,
}


def main() -> None:
    rows = []
    for name in _SETS:
        clips = sound_sets.MAIN[name]()
        pairs = list(zip(clips, heard(f"sounds, {name}", sound_sets.MAIN[name]), strict=True))
        for how, way in WAYS.items():
            rows.append({"way": how} | row(name, clips, [way(clip.samples, one.states) for clip, one in pairs]))
    print_table(rows)


if __name__ == "__main__":
    main()
