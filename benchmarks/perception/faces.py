"""The face perceiver: its claims on labelled faces, on spoiled copies of them, through a build, and on real video."""

import tempfile
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from benchmarks.perception.real_media import acted_videos, faceless_videos, tally
from benchmarks.release import LAST_RELEASE, release_command
from benchmarks.shared import print_table, scratch, timed_build
from fitting import face_data
from fitting.face_augmentation import compressed
from fitting.faces import class_weights
from gift import Dataset
from gift.pipelines.settings import Settings
from gift.runtime.statistics import Estimate, proportion
from gift.schemas.cues import Cue
from gift.transforms.networks.expression_network import resized
from gift.transforms.networks.face_mesh import FaceModels
from gift.transforms.perceive.expression_model import ExpressionModel
from gift.transforms.perceive.face_crops import cropped_face
from gift.transforms.perceive.faces import Faces

_READ_A_CLASS, _BUILT_A_CLASS = 90, 20
_SPOILED = {
    "48 pixels": lambda face: resized(resized(face, 48)),
    "32 pixels": lambda face: resized(resized(face, 32)),
    "24 pixels": lambda face: resized(resized(face, 24)),
    "blurred by motion": lambda face: cv2.blur(face, (9, 1)),
    "dim and compressed": lambda face: compressed(face // 4, 60),
}


def first_of_each_class(labelled_pictures, count):
    seen = Counter()
    for picture, label in labelled_pictures:
        seen[label] += 1
        if seen[label] <= count:
            yield picture, label


def balanced(values, among, labels):
    """The mean of `values` over the cases `among`, with classes weighted equally. Each class is resampled apart."""
    weights, random = class_weights(labels) * among, np.random.default_rng(0)
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    draws = (np.concatenate([random.choice(own, len(own)) for own in members]) for _ in range(1000))
    low, high = np.percentile([np.average(values[at], weights=weights[at]) for at in draws], [2.5, 97.5])
    return Estimate(np.average(values, weights=weights), low, high, int(among.sum()))


def row(name, model, probabilities, labels):
    """A face that was not found has no probabilities, and counts against accuracy and coverage."""
    confidence, everyone = probabilities.max(1), np.ones(len(labels), bool)
    right = (np.array(model.labels)[probabilities.argmax(1)] == labels) & (confidence > 0)
    claimed, surest = confidence >= model.threshold, np.argsort(-confidence)
    surest_60 = np.isin(np.arange(len(labels)), surest[np.cumsum(class_weights(labels)[surest]) <= 0.6])
    return {
        "faces": name,
        "cases": len(labels),
        "accuracy": f"{right @ class_weights(labels):.1%}",
        "claims right": str(balanced(right, claimed, labels)),
        "coverage": str(balanced(claimed, everyone, labels)),
        "right at 60% coverage": str(balanced(right, surest_60, labels)),
    }


def class_rows(model, probabilities, labels):
    claims = np.where(probabilities.max(1) >= model.threshold, np.array(model.labels)[probabilities.argmax(1)], "")
    for label in model.labels:
        own = labels == label
        yield {
            "labelled": label,
            "cases": own.sum(),
            "claims right": str(proportion((claims[own] == label).sum(), int((claims[own] != "").sum()))),
            "coverage": f"{(claims[own] != '').mean():.0%}",
        }


class Crops:
    """Labelled pictures, each with the landmarks that perception finds in it."""

    def __init__(self, labelled_pictures):
        self.pictures, labels = zip(*first_of_each_class(labelled_pictures, _READ_A_CLASS), strict=True)
        self.labels, models = np.array(labels), FaceModels(Settings().perceive.faces.detector)
        self.found = {at: face[0] for at, one in enumerate(self.pictures) if (face := cropped_face(one, models))}

    def read(self, model, spoil=lambda view: view):
        probabilities = np.zeros((len(self.labels), len(model.labels)))
        for at, landmarks in self.found.items():
            probabilities[at] = model.probabilities([spoil(model.view(self.pictures[at], landmarks))])[0]
        return probabilities


def release_model():
    release_command()
    return ExpressionModel(str(scratch("releases") / LAST_RELEASE / "gift/transforms/perceive/heads/face"), None)


def labelled_faces():
    model, release = ExpressionModel(Settings().perceive.faces.model, None), release_model()
    raf, fer = Crops(face_data.raf_pictures("validation")), Crops(face_data.fer_pictures("validation"))
    began = time.process_time()
    readings, between = raf.read(model), time.process_time()
    old_readings = raf.read(release)
    print(f"A reading costs {(between - began) / (time.process_time() - between):.1%} of the release head's.")
    for name, crops in (("RAF-DB", raf), ("FER-2013", fer)):
        print(f"{name}: a face is found in {proportion(len(crops.found), len(crops.labels))}.")
    print_table(
        [
            row("RAF-DB", model, readings, raf.labels),
            row("RAF-DB, the release's head", release, old_readings, raf.labels),
            *(row(f"RAF-DB, {name}", model, raf.read(model, spoil), raf.labels) for name, spoil in _SPOILED.items()),
            row("FER-2013", model, fer.read(model), fer.labels),
        ]
    )
    print_table(list(class_rows(model, readings, raf.labels)))


def built_crops():
    """Of the first faces of each class, those that a whole build gives one person and a reading."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        chosen = first_of_each_class(face_data.raf_pictures("validation"), _BUILT_A_CLASS)
        for number, (picture, label) in enumerate(chosen):
            (folder / "crops" / label).mkdir(parents=True, exist_ok=True)
            cv2.imwrite(folder / "crops" / label / f"{number}.png", picture[..., ::-1])
        timed_build(folder / "crops", folder / "out", "--set", "perceive.scene.enabled=false")
        crops, clips = len(list(folder.glob("crops/*/*"))), list(Dataset(str(folder / "out")).clips())
    read = [clip for clip in clips if len(clip.people) == 1 and any(track.expressions for track in clip.tracks)]
    claims = [
        item.label == Path(clip.source_uri).parent.name
        for clip in clips
        for item in clip.evidence
        if item.cue == Cue.EMOTION and item.labelled_by != "corpus"
    ]
    print(f"\nA build reads {len(read)} of {crops} crops: {proportion(len(read), crops)}.")
    print(f"It makes {len(claims)} claims, of which {proportion(sum(claims), len(claims))} are right.")


def real_video():
    stage = Faces(Settings().perceive.faces)
    print_table(
        [
            tally("face, MEAD", acted_videos(), stage),
            tally("face, footage without faces", dict.fromkeys(faceless_videos()), stage),
        ]
    )


def main():
    labelled_faces()
    built_crops()
    real_video()
