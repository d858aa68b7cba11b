"""The people stage on made-up face tracks, where who is who is plain."""

import itertools
import tempfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gift.schemas.ids import clip_id_of
from gift.schemas.types import PREVIEW_RATE, Span, Track
from gift.transforms.clip import ClipView
from gift.transforms.elements import ClipRef, Diarised, FaceSeries, Look, Looks, Timeline, Transcript
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.scheduler import run_stage
from gift.transforms.engine.store import Store
from gift.transforms.people.agglomerate import agglomerate
from tests.making import scene_stages

SHOT_SECONDS = 3


def look(name, who, start, x):
    """Two tracks of one `who` look exactly alike, and no others look alike at all."""
    times = [start + frame / PREVIEW_RATE for frame in range(SHOT_SECONDS * PREVIEW_RATE)]
    vector, still = np.eye(8, dtype=np.float16)[who].tobytes(), [0.0] * len(times)
    return Look(
        track=Track(name, times, [[x - 0.08, 0.2, x + 0.08, 0.5]] * len(times), [], []),
        series=FaceSeries(name, times, still, still, still, still, still),
        **dict.fromkeys(("head", "bust", "figure", "colours"), vector),
        face_pixels=100,
        worn={},
        is_alive=True,
    )


def clip_of(store, source, start, shots):
    span = Span(start, start + SHOT_SECONDS * len(shots))
    starts = [start + SHOT_SECONDS * at for at in range(len(shots))]
    looks = [
        look(f"track {at}.{place}", who, starts[at], (place + 0.5) / len(shot))
        for at, shot in enumerate(shots)
        for place, who in enumerate(shot)
    ]
    results = {
        "timeline": Timeline([time + SHOT_SECONDS / 2 for time in starts], [], starts[1:]),
        "transcribe": Transcript("none"),
        "diarise": Diarised([]),
        "appearance": Looks(looks),
    }
    entries = {name: store.put(f"{source}/{start}-{name}", result) for name, result in results.items()}
    fields = {"clip_id": clip_id_of(source, span), "source_id": source, "uri": source, "results": entries}
    return ClipRef(span.start, span.end, media="video", split="train", **fields)


def scenes_of(*sources, **overrides):
    """A source is its clips, a clip its shots, and a shot who is in it, from the left."""
    with tempfile.TemporaryDirectory() as folder:
        store, refs = Store(folder), []
        for number, clips in enumerate(sources):
            starts = itertools.accumulate((SHOT_SECONDS * len(shots) for shots in clips), initial=0.0)
            refs += [clip_of(store, f"{number:020}", *clip) for clip in zip(starts, clips, strict=False)]
        people = CachedStage(scene_stages(**overrides)[-1], store)
        return [ClipView(ref, store).scene for ref in run_stage(people, refs)]


def ids_by_shot(scenes):
    shots = []
    for scene in scenes:
        tracks = sorted(scene.person_of_track.items())
        shots += [[int(person[7:]) for _, person in own] for _, own in itertools.groupby(tracks, lambda t: t[0][:-2])]
    return shots


def test_ids_hold_across_cuts_and_clips():
    scenes = scenes_of([[[0, 1], [1], [0]], [[2], [1]], [[2, 0]]])
    assert ids_by_shot(scenes) == [[1, 2], [2], [1], [3], [2], [3, 1]]


def test_people_come_back_through_a_long_source():
    clips = [[[(clip + shot) % 5] for shot in range(4)] for clip in range(40)]
    assert ids_by_shot(scenes_of(clips)) == [[who + 1 for who in shot] for shots in clips for shot in shots]


_SHOTS = st.lists(st.lists(st.integers(0, 1), min_size=1, max_size=3), min_size=1, max_size=3)


@settings(max_examples=40)
@given(st.lists(_SHOTS, min_size=1, max_size=3), st.sampled_from([0, 20]))
def test_two_faces_in_view_at_once_are_never_one_person_however_alike(clips, leniency):
    found = ids_by_shot(scenes_of(clips, **{"people.leniency": leniency}))
    assert len(found) == sum(map(len, clips)) and all(len(set(shot)) == len(shot) for shot in found)


def test_a_double_seen_once_is_a_screen_and_one_seen_throughout_is_a_person():
    assert ids_by_shot(scenes_of([[[0], [0], [0], [0, 0]]])) == [[1]] * 4
    assert [set(shot) for shot in ids_by_shot(scenes_of([[[0, 0], [0, 0]]]))] == [{1, 2}] * 2


def test_nobody_is_matched_between_sources():
    first, second = [[[0], [1]]], [[[1], [2], [0]]]
    together = scenes_of(first, second)
    assert together == scenes_of(first) + scenes_of(second)
    assert ids_by_shot(together) == [[1], [2], [1], [2], [3]]


def test_a_shot_and_its_reverse_each_have_a_reference_of_their_own():
    (scene,) = scenes_of([[[0], [1]]])
    assert [person.reference for person in scene.people] == [
        "the person in close-up at 1.5 s",
        "the person in close-up at 4.5 s",
    ]


def grouped(count, kinds):
    """The groups, and how many pairs were scored to find them."""
    scored = []

    def scores(rows, columns):
        scored.append(len(rows) * len(columns))
        return np.array([[5.0 if row[0] % kinds == column[0] % kinds else -5.0 for column in columns] for row in rows])

    return agglomerate([[at] for at in range(count)], scores, list.__add__, 1.0), sum(scored)


@pytest.mark.parametrize("count", [0, 1, 7, 500])
def test_agglomeration_finds_the_groups(count):
    expected = [list(range(kind, count, 4)) for kind in range(min(4, count))]
    assert [sorted(group) for group in grouped(count, 4)[0]] == expected


def test_agglomeration_takes_time_in_step_with_its_input():
    assert grouped(3000, 4)[1] < 15 * grouped(300, 4)[1]
