import itertools

import cv2
import numpy as np
import pytest

from fitting import face_data
from gift.demo import demo_corpus
from gift.pipelines.settings import Settings
from gift.schemas.labels import Emotion
from gift.transforms.elements import Perceived
from gift.transforms.networks.catalogue import locate
from gift.transforms.networks.expression_network import ExpressionNetwork, aligned_face, resized
from gift.transforms.networks.face_mesh import FaceModels
from gift.transforms.perceive.face_evidence import FaceReader
from gift.transforms.perceive.faces import Faces
from gift.transforms.perceive.head import Head, HeadCard
from gift.transforms.settings import FaceSettings
from tests.making import clips_of

models = pytest.mark.models


@pytest.fixture(scope="module")
def photo():
    return np.ascontiguousarray(cv2.VideoCapture(str(demo_corpus() / "single_face.mp4")).read()[1][..., ::-1])


@pytest.fixture(scope="module")
def crop(photo):
    finder = FaceModels(FaceSettings().detector)
    return aligned_face(photo, finder.landmarks(photo, finder.detect(photo)[0][0]))


def emotions(seen):
    return [item.label for item in seen.evidence if item.cue == "emotion"]


def test_the_network_is_small_and_gives_a_whole_distribution_whatever_the_batch():
    folder = locate(FaceSettings().model)
    assert sum(path.stat().st_size for path in folder.iterdir()) < 12e6
    network = ExpressionNetwork(folder)
    faces = [*np.random.default_rng(0).integers(0, 256, (2, 96, 96, 3), np.uint8), np.zeros((96, 96, 3), np.uint8)]
    together = network(faces)
    assert together.shape == (3, 7) and set(network.card.labels) <= set(Emotion)
    assert together.sum(1) == pytest.approx(1, abs=1e-5)
    assert network([faces[1][:, ::-1]])[0] == pytest.approx(together[1], abs=1e-3)


def test_a_face_is_aligned_alike_however_it_is_tilted_and_scaled():
    picture = resized(np.random.default_rng(0).integers(0, 256, (20, 20, 3), np.uint8), 400)
    points = np.zeros((468, 2))
    points[[33, 133]], points[[263, 362]], points[[61, 291]] = (170, 180), (230, 180), (200, 230)
    tilt = cv2.getRotationMatrix2D((200, 200), 25, 1.8)
    tilted = aligned_face(cv2.warpAffine(picture, tilt, (400, 400)), points @ tilt[:, :2].T + tilt[:, 2])
    assert np.abs(tilted.astype(int) - aligned_face(picture, points)).mean() < 3


@models
@pytest.mark.parametrize("side", [48, 100, 500])
def test_a_picture_that_is_a_face_crop_is_read_as_one_face(crop, side, tmp_path):
    cv2.imwrite(tmp_path / "crop.png", resized(crop, side)[..., ::-1])
    (clip,) = clips_of(tmp_path / "crop.png", tmp_path, Faces(FaceSettings()))
    (track,) = clip.result("faces", Perceived).tracks
    assert track.boxes[0] == pytest.approx([0, 0, 1, 1], abs=0.15) and len(track.expressions[0]) == 7


@models
def test_a_face_crop_reads_as_its_photo_does_and_the_rest_of_the_photo_is_no_face(photo, crop):
    reader = FaceReader(FaceSettings(threshold=0))
    assert emotions(reader.read_picture(crop)) == emotions(reader.read_picture(photo)) != []
    corners = photo[:100, :100], photo[-100:, :100], photo[:100, -100:], photo[-100:, -100:]
    assert not any(reader.read_picture(np.ascontiguousarray(corner)).tracks for corner in corners)


@models
def test_real_faces_are_read_rightly(media):
    reader, faces = FaceReader(FaceSettings()), list(itertools.islice(face_data.raf_pictures("validation"), 60))
    right = [claim == label for picture, label in faces for claim in emotions(reader.read_picture(picture))]
    assert len(right) >= 30 and np.mean(right) >= 0.85


@models
def test_a_head_made_for_the_release_still_reads_faces(crop, tmp_path):
    card, features = HeadCard(Settings().embed.model, ["neutral", "sad"], 0.9, 1, "nothing", "none"), np.ones(776)
    Head(card, np.zeros((776, 2)), np.array([0, 9]), features, features).save(tmp_path)
    assert emotions(FaceReader(FaceSettings(model=str(tmp_path))).read_picture(crop)) == ["sad"]


@models
def test_an_image_classifier_reads_faces(crop, tmp_path):
    """A tiny untrained model, with one class forced, stands in for one from the hub."""
    import transformers

    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    model = transformers.ViTForImageClassification(transformers.ViTConfig(**sizes, id2label={0: "neu", 1: "Fear"}))
    model.classifier.bias.data[1] = 20
    for part in (model, transformers.ViTImageProcessor()):
        part.save_pretrained(tmp_path)
    assert emotions(FaceReader(FaceSettings(model=str(tmp_path), threshold=0.5)).read_picture(crop)) == ["fearful"]


@models
@pytest.mark.parametrize(("face_pixels", "claims"), [(48, []), (96, ["angry"])])
def test_anger_is_not_read_from_a_small_face_on_video(photo, face_pixels, claims):
    reader = FaceReader(FaceSettings())
    reader.expressions.probabilities = lambda views: np.eye(7)[[reader.expressions.labels.index("angry")] * len(views)]
    scale = face_pixels / reader.detector.detect(photo)[0][0].size
    small = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    seen = reader.read([(frame / 12, small.copy()) for frame in range(12)], [])
    assert seen.tracks[0].expressions and emotions(seen) == claims
