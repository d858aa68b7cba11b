"""The words that pick one person out, by sight and by ear."""

import itertools
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gift.transforms.elements import FaceSeries
from gift.transforms.people import clothes
from gift.transforms.people.dialogue import turns_of
from gift.transforms.people.liveness import is_no_face
from gift.transforms.people.places import places_in
from gift.transforms.people.sight_references import Moment, lasting_references, momentary_reference
from gift.transforms.people.voice_references import voice_reference
from tests.making import PROTECTED_TRAITS
from tests.transforms.test_dialogue import said

ORDINALS = ["first", "second", "third", "fourth", "fifth"]
GALLERY_OF_NINE = [
    ["at the top left", "at the top centre", "at the top right"],
    ["at the middle left", "in the centre", "at the middle right"],
    ["at the bottom left", "at the bottom centre", "at the bottom right"],
]


def box(x, y=0.4, size=0.1):
    return [x - size / 2, y - size / 2, x + size / 2, y + size / 2]


def references(*stretches, worn=None, shots=1):
    """Each stretch is its seconds, and how far across the frame each face is."""
    frames = [{name: box(x) for name, x in faces.items()} for seconds, faces in stretches for _ in range(4 * seconds)]
    moments = [Moment(at / 4, boxes) for at, boxes in enumerate(frames)]
    return lasting_references(worn or {name: {} for boxes in frames for name in boxes}, moments, shots)


def test_a_row_is_named_from_its_nearer_end():
    assert list(places_in({"a": box(0.2), "b": box(0.5), "c": box(0.8)}).values()) == [
        "on the left",
        "in the middle",
        "on the right",
    ]
    four = places_in({name: box(x) for name, x in zip("abcd", (0.1, 0.35, 0.6, 0.85), strict=True)})
    assert (four["b"], four["c"]) == ("second from the left", "second from the right")


def test_one_face_above_another_is_neither_left_nor_right():
    assert not re.search("left|right", " ".join(places_in({"a": box(0.49, 0.2), "b": box(0.51, 0.7)}).values()))


@pytest.mark.parametrize(("rows", "columns"), [(2, 4), (4, 3), (5, 5)])
def test_a_large_gallery_has_rows_and_columns(rows, columns):
    tiles = list(itertools.product(range(rows), range(columns)))
    boxes = {(r, c): box((c + 0.5) / columns, (r + 0.45) / rows + 0.01 * (c % 2), 0.4 / rows) for r, c in tiles[::-1]}
    assert places_in(boxes) == {(r, c): f"in the {ORDINALS[r]} row and {ORDINALS[c]} column" for r, c in tiles}


@pytest.mark.parametrize("dark", [(0, 0), (1, 1), (2, 0)])
def test_a_camera_that_is_off_moves_nobody_to_another_column(dark):
    tiles = [tile for tile in itertools.product(range(3), range(3)) if tile != dark]
    places = places_in({(r, c): box((c + 0.5) / 3, (r + 0.5) / 3) for r, c in tiles})
    assert all(place == GALLERY_OF_NINE[r][c] for (r, c), place in places.items())


@given(st.lists(st.tuples(st.floats(0.05, 0.95), st.floats(0.05, 0.95)), max_size=10))
def test_no_two_faces_of_a_frame_share_a_place(centres):
    places = places_in({at: box(*centre) for at, centre in enumerate(centres)})
    assert len(set(places.values())) == len(places)


def test_only_someone_alone_all_through_is_the_person_on_screen():
    assert references((4, {"a": 0.5})) == {"a": "the person on screen"}
    assert references((4, {"a": 0.5}), (4, {"b": 0.5}), shots=2) == {}


def test_a_shot_and_its_reverse_are_told_apart_by_clothes_and_not_by_side():
    sides = references((4, {"a": 0.25}), (4, {"b": 0.75}), (4, {"a": 0.25}), shots=3)
    assert sides == {}
    worn = {"a": {"in red": 0.99, "in blue": 0.0}, "b": {"in red": 0.0, "in blue": 0.99}}
    by_clothes = references((4, {"a": 0.5}), (4, {"b": 0.5}), worn=worn, shots=2)
    assert by_clothes == {"a": "the person in red", "b": "the person in blue"}


@pytest.mark.parametrize("other", [{"in red": 0.99}, {}], ids=["the same", "out of the frame"])
def test_clothes_that_another_may_wear_tell_nobody_apart(other):
    assert references((4, {"a": 0.5}), (4, {"b": 0.5}), worn={"a": {"in red": 0.99}, "b": other}, shots=2) == {}


def test_nobody_is_in_the_middle_where_only_two_are_ever_in_view():
    found = references((4, {"a": 0.15, "b": 0.5}), (2, {"b": 0.5}), (4, {"b": 0.5, "c": 0.85}))
    assert found == {"a": "the person on the left", "c": "the person on the right"}


def test_people_who_change_places_have_none():
    assert references((4, {"a": 0.2, "b": 0.8}), (4, {"a": 0.8, "b": 0.2})) == {}


def test_a_place_holds_across_cuts_if_it_is_theirs_in_every_shot():
    found = references((4, {"a": 0.2, "b": 0.8}), (4, {"a": 0.25}), shots=2)
    assert found == {"a": "the person on the left"}


@pytest.mark.parametrize(
    ("across", "size", "place"),
    [
        ([0.5], 0.35, "in close-up"),
        ([0.5], 0.15, "in the middle"),
        ([0.65], 0.15, "on the right"),
        ([0.2, 0.5, 0.8], 0.15, "on the left"),
        ([0.2, 0.5, 0.8], 0.06, "20% across and 40% down the picture"),
        ([0.35, 0.1, 0.6, 0.85], 0.15, "35% across and 40% down the picture"),
    ],
)
def test_a_place_in_one_frame_does_not_rest_on_every_face_being_found(across, size, place):
    frame = Moment(2.0, {f"person {at}": box(x, size=size) for at, x in enumerate(across, 1)})
    assert momentary_reference("person 1", [frame]) == f"the person {place} at 2.0 s"


def test_an_animal_is_no_face_even_where_the_mesh_fits_it():
    meshed = FaceSeries("track", *[[0.1] * 12] * 6)
    assert is_no_face(meshed, {"face": 0.1, "animal": 0.9})
    assert not is_no_face(meshed, {"face": 0.1, "animal": 0.0})


def test_no_description_is_of_age_gender_ethnicity_or_health():
    choices = [clothes.TOPS, *clothes.ON_THE_HEAD]
    texts = [text for choice in choices for name, prompts in choice.items() for text in (name, *prompts)]
    assert texts and not PROTECTED_TRAITS.search(" ".join(texts))


def by_ear(*speech):
    words = sorted((word for piece in speech for word in piece.words), key=lambda word: word.start)
    return {person: voice_reference(person, turns_of(speech), words) for person in "ab"}


def test_a_lone_voice_is_the_speaker_and_a_listener_has_no_reference_by_ear():
    assert by_ear(said(0, 3, "a"), said(6, 8, "a")) == {"a": "the speaker", "b": None}


def test_two_voices_are_told_apart_by_order_and_by_a_line():
    assert by_ear(said(0, 3, "a", "We leave at noon."), said(4, 6, "b", "Nobody told me.")) == {
        "a": "the person who speaks first",
        "b": "the person who says “Nobody told me”",
    }


def test_a_line_that_both_say_picks_out_neither():
    found = by_ear(said(0, 3, "a", "We leave at noon."), said(4, 6, "b", "We leave at noon."))
    assert found["b"] == "the person who is heard at 5.0 s"


def test_nobody_is_the_speaker_or_the_first_beside_a_voice_that_may_be_anothers():
    found = by_ear(said(0, 3, None, "We leave at noon."), said(4, 6, "a", "Nobody told me."))
    assert found["a"] == "the person who says “Nobody told me”"


def test_of_two_who_begin_together_neither_speaks_first():
    found = by_ear(said(0, 3, "a", "We leave at noon."), said(0.05, 3, "b", "Nobody told me."))
    assert "the person who speaks first" not in found.values()


def test_windows_above_a_caption_and_windows_in_a_stack_have_places():
    def face(x, y):
        return [x - 0.04, y - 0.07, x + 0.04, y + 0.07]

    panel = places_in({"a": face(0.3, 0.15), "b": face(0.68, 0.2), "c": face(0.32, 0.55), "d": face(0.7, 0.56)})
    assert (panel["b"], panel["c"]) == ("at the top right", "at the bottom left")
    assert places_in({"a": face(0.5, 0.7), "b": face(0.48, 0.2)}) == {"a": "at the bottom", "b": "at the top"}
