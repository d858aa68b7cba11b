import numpy as np

from gift.transforms.networks.face_mesh import Region
from gift.transforms.perceive import face_track
from gift.transforms.perceive.expression_model import Readings
from gift.transforms.perceive.face_shape import Shape

REST = Shape(0.55, 0, 0, 0.1, 0.2, 0.2, 0.2, eye_open=0.1, yaw=0, pitch=0)


class Echo:
    """Reads a picture that is itself a distribution."""

    labels = ["neutral", "happy"]

    def __init__(self):
        self.batches = []

    def view(self, picture, landmarks):
        return picture

    def probabilities(self, views):
        self.batches.append(len(views))
        return np.array(views)


def test_a_face_is_read_four_times_a_second_and_in_batches_as_it_goes(monkeypatch):
    monkeypatch.setattr(face_track, "measure", lambda shape: shape)
    model = Echo()
    track = face_track.FaceTrack(0, Readings(model), detected_at=-1)
    for frame in range(72):
        shape = REST._replace(yaw=80) if 12 <= frame < 24 else REST
        track.add(frame / 12, [frame / 100, 1 - frame / 100], Region(0, 0, 100), shape, None)
    frames = [*range(0, 12, 3), *range(24, 72, 3)]
    assert [round(time * 12) for time in track.readings.times] == frames and model.batches == [8, 8]
    assert track.readings.probabilities()[:, 0].tolist() == [frame / 100 for frame in frames]
