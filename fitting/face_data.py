"""Labelled faces, aligned as the expression network reads them."""

import tarfile
from collections.abc import Iterator

import cv2
import numpy as np

from fitting.stored import stored
from gift.schemas.labels import canonical_label
from gift.transforms.networks.expression_network import aligned_face, resized
from gift.transforms.networks.face_mesh import FaceModels, Region, region_of
from gift.transforms.perceive.face_crops import cropped_face
from tests.shared_data import MEDIA

_CALIBRATION_EVERY = 10

Faces = dict[str, np.ndarray]


def _pictures(corpus: str, part: str) -> Iterator[tuple[np.ndarray, str]]:
    with tarfile.open(MEDIA / corpus / f"{part}.tar.gz") as archive:
        for member in archive:
            if member.isfile():
                label = member.name.split("/")[-2]
                data = np.frombuffer(archive.extractfile(member).read(), np.uint8)
                yield cv2.imdecode(data, cv2.IMREAD_COLOR_RGB), canonical_label(label)


def fer_pictures(part: str) -> Iterator[tuple[np.ndarray, str]]:
    return _pictures("faces", part)


def raf_pictures(part: str) -> Iterator[tuple[np.ndarray, str]]:
    return _pictures("raf-db", part)


def raf_faces(part: str) -> Faces:
    pictures, labels = zip(*raf_pictures(part), strict=True)
    return {"face": np.stack([resized(picture) for picture in pictures]), "label": np.array(labels)}


def fer_faces(part: str) -> Faces:
    """Those that the mesh can place."""

    def rows() -> Iterator[dict]:
        models = FaceModels("builtin:mediapipe")
        for picture, label in fer_pictures(part):
            points = models.landmarks(picture, Region(24, 26.5, 42.5))
            points = None if points is None else models.landmarks(picture, region_of(points))
            if points is not None:
                yield {"face": aligned_face(picture, points), "label": label}

    return stored(f"fer-aligned-{part}", rows)


def fitting_and_calibration() -> tuple[Faces, Faces]:
    """A tenth of each of RAF-DB's classes is kept back to calibrate on. FER-2013's labels are too noisy for that."""
    raf, fer = raf_faces("train"), fer_faces("train")
    kept_back = np.zeros(len(raf["label"]), bool)
    kept_back[np.argsort(raf["label"], kind="stable")[::_CALIBRATION_EVERY]] = True
    fitting = {key: np.concatenate([raf[key][~kept_back], fer[key]]) for key in raf}
    fitting["is_noisy"] = np.arange(len(fitting["label"])) >= (~kept_back).sum()
    return fitting, _as_perceived({key: values[kept_back] for key, values in raf.items()})


def _as_perceived(faces: Faces) -> Faces:
    """Aligned by the mesh, which places them a little otherwise than RAF-DB does."""
    models = FaceModels("builtin:mediapipe")
    found = {at: crop[0] for at, face in enumerate(faces["face"]) if (crop := cropped_face(face, models))}
    aligned = [aligned_face(faces["face"][at], landmarks) for at, landmarks in found.items()]
    return {"face": np.stack(aligned), "label": faces["label"][list(found)]}
