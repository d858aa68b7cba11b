"""The face perceiver."""

from benchmarks.perception.real_media import acted_videos, faceless_videos, tally
from benchmarks.perception.scoring import head_row
from benchmarks.shared import print_table
from fitting import face_data
from gift.pipelines.settings import Settings
from gift.transforms.perceive.faces import Faces


def main():
    faces, stage = face_data.faces("validation"), Faces(Settings().perceive.faces)
    print_table([head_row("face, FER-2013 validation", "face", faces["x"], faces["label"])])
    print_table(
        [
            tally("face, MEAD", acted_videos(), stage),
            tally("face, footage without faces", dict.fromkeys(faceless_videos()), stage),
        ]
    )
