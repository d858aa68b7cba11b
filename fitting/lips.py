"""Fits the lip predictor, without labels: `python -m fitting.lips`.

A face that is alone in view and moves its mouth during speech is taken to say it. Its own sound is the only teacher.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from benchmarks import footage
from benchmarks.people import sets
from gift.pipelines.clip_stages import stages_until
from gift.pipelines.settings import Settings
from gift.transforms.clip import ClipView
from gift.transforms.diarise.bands import stored_levels
from gift.transforms.elements import Diarised, Tracked
from gift.transforms.engine.store import Store
from gift.transforms.people import lips

_FOLDER = Path(__file__).parents[1] / "transforms/perceive/heads/lips"
_FEWEST_FRAMES = 12
_CLEAR_MOVEMENT = 0.3
_RIDGE = 0.1
_FOLDS = 5


def talking_faces(clip: ClipView) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """(sound, mouth) measures of each piece that one moving mouth fits."""
    diarised, tracked = clip.result("diarise", Diarised), clip.result("faces", Tracked)
    for piece in diarised.pieces:
        moving = []
        for series in tracked.series:
            times, mouth = np.array(series.times), lips.mouth_measures(series)
            during = lips.frames_during(times, piece)
            if during.sum() >= _FEWEST_FRAMES and lips.movement(mouth[during]) > _CLEAR_MOVEMENT:
                sound = lips.sound_measures(stored_levels(diarised.band_levels), times - clip.ref.start)
                moving.append((sound[during], mouth[during]))
        if len(moving) == 1 and np.isfinite(moving[0][1][1:]).all():
            sound, mouth = moving[0]
            yield sound / sound.std(), lips.standardised(mouth)


def ridge(examples: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    sound, mouth = (np.vstack(side) for side in zip(*examples, strict=True))
    return np.linalg.solve(sound.T @ sound + _RIDGE * len(sound) * np.eye(sound.shape[1]), sound.T @ mouth)


def fit(clips: list[ClipView]) -> None:
    examples = [example for clip in clips for example in talking_faces(clip)]
    products = []
    for fold in np.array_split(np.arange(len(examples)), _FOLDS):
        weights = ridge([example for at, example in enumerate(examples) if at not in fold])
        products += [lips.standardised(examples[at][0] @ weights) * examples[at][1] for at in fold]
    correlations = np.vstack(products).mean(0)
    print(f"{sum(map(len, products))} frames; correlations on pieces left out: {correlations.round(2)}")
    _FOLDER.mkdir(exist_ok=True)
    save_file(
        {"weights": np.ascontiguousarray(ridge(examples)), "correlations": correlations}, _FOLDER / "lips.safetensors"
    )


if __name__ == "__main__":
    stages = [
        stage
        for stage in stages_until(Settings(), Store(""), "people")
        if stage.name in ("transcribe", "diarise", "faces")
    ]
    scenes = [scene for name in ("talk", "videos", sets.LONG) for scene in sets.TUNING[name]()]
    fit([clip for scene in scenes for clip in footage.clips(scene.path, *stages)])
