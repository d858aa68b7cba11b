"""Labelled faces."""

import tarfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from fitting.stored import stored
from gift.runtime import thread_pool
from gift.schemas.labels import canonical_label
from gift.transforms.networks.face_mesh import FaceModels, Region, region_of
from gift.transforms.perceive.features import FaceFeatures, FaceView
from tests.shared_data import MEDIA

FACE_ENCODER = "google/siglip-base-patch16-224"


def fer_pictures(part: str) -> Iterator[tuple[np.ndarray, str]]:
    with tarfile.open(MEDIA / "faces" / f"{part}.tar.gz") as archive:
        for member in archive:
            if member.isfile():
                label = member.name.split("/")[-2]
                data = np.frombuffer(archive.extractfile(member).read(), np.uint8)
                yield cv2.imdecode(data, cv2.IMREAD_COLOR), canonical_label(label)


def faces(part: str) -> dict[str, np.ndarray]:
    """A face that the mesh cannot place has NaN features: perception abstains on it."""

    def rows() -> Iterator[dict]:
        models, features = FaceModels("builtin:mediapipe"), FaceFeatures(FACE_ENCODER)

        def row(picture: np.ndarray, label: str) -> dict:
            picture = cv2.resize(picture, (192, 192), interpolation=cv2.INTER_CUBIC)
            points = models.landmarks(picture, Region(96, 106, 170))
            points = None if points is None else models.landmarks(picture, region_of(points))
            x = np.full(776, np.nan) if points is None else features([FaceView.of(picture, points)])[0]
            return {"x": x, "label": label}

        with ThreadPoolExecutor(thread_pool.width()) as pool:
            yield from pool.map(row, *zip(*fer_pictures(part), strict=True))

    return stored(f"faces-{part}", rows)
