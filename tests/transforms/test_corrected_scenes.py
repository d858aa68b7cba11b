"""Whatever a reviewer corrects, and in whatever order, the scene stays whole and questions can be asked of it."""

import random

import pytest

from gift import Dataset
from gift.review.corrected import stored_scenes, with_corrections
from gift.review.correcting import Asked, correction_for
from gift.schemas.types import Action, Span
from gift.schemas.validation import first_fault
from gift.transforms.corrections.anchors import track_mark
from gift.transforms.corrections.evidence import LABELS
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.stage import ask
from gift.transforms.settings import QuestionSettings

TEXTS = ["", "So {0} we left. And then?", "the one in the 50% \\1 hat", "はい、そうです。"]


def any_request(draw, clip_id, clip):
    action = draw.choice(Action.__args__)
    people = [person.id for person in clip.people] + ["new", "unsure"]
    item = draw.choice((clip.turns if action in ("speaker", "words") else clip.evidence) or clip.evidence)
    text = draw.choice((action == "relabel" and LABELS.get(item.cue)) or TEXTS)
    span = Span(*sorted(round(draw.uniform(clip.span.start, clip.span.end), 2) for _ in range(2)))
    tracks = [track_mark(track) for track in clip.tracks if draw.random() < 0.4]
    return Asked(clip_id, action, draw.choice(people), draw.choice(people), tracks, item.id, text, span)


def assert_whole(clip_id, clip):
    people = {person.id: person for person in clip.people}
    named = {own.person for own in (*clip.turns, *clip.words, *clip.tracks, *clip.evidence)}
    assert named | {item.toward for item in clip.evidence} <= {*people, None} and len(people) == len(clip.people)
    assert {name for name, person in people.items() if person.in_view} == {track.person for track in clip.tracks}
    sights = [person.sight_reference for person in clip.people if person.sight_reference]
    assert len(sights) == len(set(sights))
    for item in clip.evidence:
        assert (
            item.id and not first_fault("evidence", item) and clip.span.holds(item.start) and clip.span.holds(item.end)
        )
        assert not item.person or item.place == people[item.person].sight_reference
    facts = Facts(clip_id, "video", clip.span, clip.perceived(), words=clip.words)
    ask(facts, [], QuestionSettings(), is_cut=True)


def correct_at_random(stored, seed):
    draw, scenes, made = random.Random(seed), stored, []
    for _ in range(20):
        clip_id = draw.choice(list(scenes))
        try:
            made.append(correction_for(any_request(draw, clip_id, scenes[clip_id]), scenes, "script"))
        except (ValueError, LookupError):
            continue
        scenes = with_corrections(scenes, made[-1:])
        for name, clip in scenes.items():
            assert_whole(name, clip)
    assert made and with_corrections(stored, made) == scenes


@pytest.mark.parametrize("seed", range(12))
def test_any_corrections_leave_a_whole_scene(synthetic, seed):
    dataset = Dataset(synthetic)
    source_ids = sorted(row["source_id"] for row in dataset.rows(dataset.shards("clips"), ["source_id"]))
    correct_at_random(stored_scenes(dataset, source_ids[seed]), seed)
