"""Real files that rebuild situations from public bug reports. They are read in place."""

import pytest

from gift.schemas.types import Span
from tests.making import clips_after, scene_stages
from tests.transforms.test_rttm import ingested, intake_of
from tests.transforms.test_telling_apart import GALLERY_OF_NINE

pytestmark = pytest.mark.models
SETTINGS = {"transcribe.model": "openai/whisper-tiny"}


@pytest.fixture
def scene_of(faults, tmp_path):
    def scene(name):
        intake = intake_of(faults / name, tmp_path)
        (source,), _ = ingested(intake)
        (clip,) = clips_after(source, intake.store, *scene_stages(**SETTINGS))
        return clip.scene

    return scene


def test_two_who_speak_at_once_overlap(scene_of):
    first, second = scene_of("10-overlap.flac").turns
    assert first.person and second.person and first.person != second.person and first.overlaps == [second.id]
    assert (second.start, first.end) == pytest.approx((3.4, 5.7), abs=0.4)


def test_a_face_stays_in_view_between_sparse_frames(scene_of):
    scene = scene_of("13-sparse.mp4")
    assert sum(person.in_view for person in scene.people) == 1
    assert sum(span.overlap(Span(0, 8)) for span in scene.faces_in_view) > 7.5
    assert max(span.end for span in scene.faces_in_view) < 8.1


def test_a_gallery_of_nine_has_rows_and_columns(scene_of):
    references = {person.reference for person in scene_of("14-gallery-9.mp4").people}
    assert references == {f"the person {place}" for row in GALLERY_OF_NINE for place in row}


def test_a_photo_on_the_wall_is_nobody(scene_of):
    scene = scene_of("15-poster.mp4")
    (person,) = scene.people
    assert len(scene.person_of_track) == 1 and {turn.person for turn in scene.turns} == {person.id}


@pytest.mark.parametrize("name", ["18-rolling-vtt.flac", "19-sdh.flac", "20-meeting-names.flac"])
def test_subtitles_give_two_people_and_no_names(scene_of, name):
    scene = scene_of(name)
    spoken = [turn for turn in scene.turns if turn.text]
    assert scene.transcript.origin == "subtitles" and len(scene.people) == 2
    said = [" ".join(turn.text for turn in spoken if turn.person == person.id).split() for person in scene.people]
    assert [len(words) for words in said] == [14, 17] and not any(":" in word for words in said for word in words)
