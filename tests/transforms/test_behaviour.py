import numpy as np
import pytest

from gift.schemas.types import Evidence, Track, Turn
from gift.transforms.behaviour.addressees import with_addressee
from gift.transforms.behaviour.evidence import behaviour_evidence
from gift.transforms.networks.face_mesh import Region
from gift.transforms.perceive.face_cues import visible_cues
from gift.transforms.perceive.face_shape import Shape
from gift.transforms.perceive.face_track import FaceTrack
from gift.transforms.perceive.head_series import HeadSeries, TrackedHeads

FRAMES = 36  # Each shot lasts 3 s.
TIMES = np.arange(FRAMES) / 12
REST = Shape(0.55, -0.01, 0, 0.1, 0.2, 0.2, 0.2, eye_open=0.1, yaw=0, pitch=0)


def head(person, shot=0, x=300, size=100, yaw=0, pitch=0, facing=0, side=0, height=0):
    """`side` and `height` are where the face's pixels are, in face widths."""
    measures = {"x": x, "size": size, "yaw": yaw, "pitch": pitch, "facing": facing, "across": side, "down": height}
    series = {name: np.broadcast_to(np.array(values, float), FRAMES) for name, values in measures.items()}
    series |= {name: np.diff(series[name], prepend=series[name][0]) for name in ("across", "down")}
    times = (TIMES + 3 * shot).tolist()
    return person, HeadSeries(f"{person} {shot} {x}", shot, times, **{k: v.tolist() for k, v in series.items()})


def claims(*heads):
    still = {"boxes": [[0, 0, 1, 1]], "expression_times": [], "expressions": []}
    tracks = [Track(person=series.track, times=series.times[:1], **still) for _, series in heads]
    tracked = TrackedHeads([], tracks, heads=[series for _, series in heads])
    found = behaviour_evidence(tracked, {series.track: person for person, series in heads if person})
    return sorted((item.person, item.label, item.toward, round(item.start, 1), round(item.end, 1)) for item in found)


def swings(count, seconds):
    """From 0 to 1 and back, starting at 1 s."""
    return np.sin(np.pi * np.clip((TIMES - 1) / seconds, 0, count)) ** 2


def between(start, end, inside, outside):
    return np.where((start <= TIMES) & (end > TIMES), inside, outside)


@pytest.mark.parametrize(("count", "seconds", "widths", "degrees"), [(1, 0.5, 0.08, 8), (3, 1 / 3, 0.02, 2)])
def test_a_nod_is_one_deep_dip_or_several_slight_ones(count, seconds, widths, degrees):
    dips = swings(count, seconds)
    ((person, label, _, start, end),) = claims(head("A", height=widths * dips, pitch=degrees * dips))
    assert (person, label) == ("A", "nodding") and (start, end) == pytest.approx((1, 1 + count * seconds), abs=0.21)


@pytest.mark.parametrize(
    "motion",
    [
        pytest.param({"height": 0.1 * swings(3, 0.5)}, id="the camera bobs"),
        pytest.param({"pitch": 10 * swings(3, 0.5)}, id="the mesh jitters"),
        pytest.param({"height": 0.02 * swings(1, 0.5), "pitch": 2 * swings(1, 0.5)}, id="one slight dip"),
        pytest.param({"height": 0.2 * swings(0.5, 0.5), "pitch": 20 * swings(0.5, 0.5)}, id="looks down and stays"),
        pytest.param({"height": 0.1 * swings(1, 0.5), "pitch": 8 * swings(1, 0.5), "side": TIMES}, id="walks"),
        pytest.param({"side": 0.1 * swings(1, 0.5), "yaw": 20 * swings(1, 0.5)}, id="glances aside"),
        pytest.param({"height": 0.1 * swings(2, 0.5), "pitch": np.nan, "yaw": np.nan}, id="no mesh"),
    ],
)
def test_other_movements_are_no_gesture(motion):
    assert claims(head("A", **motion)) == []


def test_a_head_shake_swings_to_and_fro():
    to_and_fro = swings(3, 0.5)
    assert [claim[1] for claim in claims(head("A", side=0.05 * to_and_fro, yaw=12 * to_and_fro))] == [
        "shaking their head"
    ]


def test_a_look_lasts_while_the_head_is_turned_to_a_neighbour_and_not_bowed():
    looker = head("A", yaw=between(0.5, 3, 45, 0), pitch=between(2, 3, 25, 0))
    assert claims(looker, head("B", x=600)) == [("A", "looking toward", "B", 0.5, 2.0)]


def test_a_face_in_profile_looks_without_a_mesh():
    profile = head("B", x=600, yaw=np.nan, pitch=np.nan, facing=-0.7)
    assert claims(head("A"), profile) == [("B", "looking toward", "A", 0, 3)]


@pytest.mark.parametrize(
    "others",
    [
        pytest.param([], id="alone"),
        pytest.param([head("B", x=50)], id="on the other side"),
        pytest.param([head("B", x=600), head("C", x=900)], id="one of two"),
        pytest.param([head("B", x=900), head(None, x=600)], id="or a stranger"),
        pytest.param([head("B", x=600, size=30)], id="far behind"),
        pytest.param([head("B", shot=1, yaw=20)], id="the next shot faces the same way"),
        pytest.param([head("B", shot=1, yaw=-20, size=40)], id="the next shot is of another kind"),
        pytest.param([head("A", shot=1, yaw=-20)], id="themselves"),
    ],
)
def test_nobody_is_looked_toward_where_it_is_unclear(others):
    assert claims(head("A", yaw=45), *others) == []


def test_reverse_shots_look_toward_each_other():
    found = claims(head("A", yaw=between(0, 2, 20, 50)), head("B", shot=1, yaw=-20))
    assert found == [("A", "looking toward", "B", 0, 2), ("B", "looking toward", "A", 3, 6)]


def test_shots_of_unlike_size_are_reverses_if_the_picture_cuts_back():
    found = claims(head("A", yaw=20), head("B", shot=1, yaw=-20, size=40), head("A", shot=2, yaw=20))
    assert [(claim[0], claim[2]) for claim in found] == [("A", "B"), ("A", "B"), ("B", "A")]


@pytest.mark.parametrize(
    ("seconds", "looker", "until", "addressee"),
    [(4, "A", 3.5, "C"), (4, "A", 2, None), (4, "B", 4, None), (0.5, "A", 4, None)],
)
def test_a_turn_addresses_whom_its_speaker_mostly_faces(seconds, looker, until, addressee):
    look = Evidence(
        0, until, modality="face", person=looker, cue="gaze", label="looking toward", toward="C", origin="t"
    )
    assert with_addressee(Turn(0, seconds, id="t", person="A", speaker="1"), [look]).addresses == addressee


def shown(happy=0.0, **changes):
    """The cues of a face that changes from 1 s to 2 s."""
    shapes = [REST._replace(**changes) if 1 <= time < 2 else REST for time in TIMES]
    track = FaceTrack(0, None, TIMES.tolist(), [Region(0, 0, 100)] * FRAMES, shapes)
    cues = visible_cues(track, between(1, 2, happy, 0.0))
    return [(label, round(span.start, 1), round(span.end, 1)) for _, label, span in cues]


@pytest.mark.parametrize(
    ("happy", "width", "corners", "is_smile"),
    [
        pytest.param(0.6, 0.72, 0.02, True, id="broad"),
        pytest.param(0.9, 0.6, 0.015, True, id="slight"),
        pytest.param(0.9, 0.62, -0.005, False, id="teeth bared by speech"),
        pytest.param(0.2, 0.72, 0.02, False, id="a grimace"),
    ],
)
def test_a_smile_needs_the_mesh_and_the_expression_model(happy, width, corners, is_smile):
    assert shown(happy, mouth_width=width, corner_lift=corners) == [("smiling", 1, 2)] * is_smile


def test_brows_are_read_only_as_lowered_and_on_a_steady_head():
    frown = {"brow_height": 0.18, "inner_brow_height": 0.16}
    assert shown(**frown) == [("brows lowered", 1, 2)]
    assert shown(**frown, pitch=-20) == shown(brow_height=0.26, inner_brow_height=0.26) == []
