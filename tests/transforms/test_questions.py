"""Questions stay true across cuts, under voices from off screen, and where two people speak at once."""

import pytest

from gift.schemas.types import Evidence, Span, Turn
from gift.transforms.elements import Annotation, Perceived
from gift.transforms.perceive.evidence_ids import with_id
from gift.transforms.questions import sampler_sets, traits
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.imported import imported_question
from gift.transforms.questions.joint import comparing, responding, speaking
from gift.transforms.questions.timing import changes, onsets

CLIP = Span(0, 12)
PLACES = {"red": "the person in the red top", "blue": "the person in the blue top"}


def item(start, end, modality, cue, label, person=None, **fields):
    fields |= {"person": person, "place": PLACES.get(person), "origin": "test"}
    return with_id(Evidence(start, end, modality=modality, cue=cue, label=label, **fields), CLIP)


def seen(person, start, end):
    return item(start, end, "face", "presence", "visible", person)


def looks(person, start, end, label):
    return item(start, end, "face", "emotion", label, person)


def says(person, start, end, quote="We leave at noon.", **fields):
    turn = item(start, end, "voice", "turn", "speaking", person, **fields)
    return turn, item(start, end, "words", "line", "said", person, quote=quote, **fields)


def facts_of(*evidence, cuts=(), turns=(), clip_id="clip"):
    in_order = sorted(evidence, key=lambda item: item.start)
    return Facts(clip_id, "video", CLIP, Perceived(in_order, turns=list(turns)), cuts)


def answers(asker, *evidence, **options):
    return [question.answer for question in asker(facts_of(*evidence, **options))]


@pytest.mark.parametrize(
    ("stretches", "cuts", "is_watched"),
    [
        ([(0, 8)], [], True),
        ([(0, 8), (10, 12)], [8, 10], True),
        ([(0, 3), (4, 8)], [], False),
        ([(0, 4), (4, 8)], [4], False),
        ([(0, 8)], [4], False),
    ],
)
def test_a_look_begins_or_changes_only_while_the_face_is_watched(stretches, cuts, is_watched):
    presences = [seen("red", *stretch) for stretch in stretches]
    facts = facts_of(*presences, looks("red", 0, 3, "neutral"), looks("red", 4.1, 8, "happy"), cuts=cuts)
    assert (len(onsets(facts)), len(list(changes(facts)))) == (is_watched, is_watched)


def test_a_look_is_not_called_the_first_if_an_earlier_shot_had_it():
    later = seen("red", 4, 12), looks("red", 4, 7, "neutral"), looks("red", 7, 12, "happy")
    assert len(answers(sampler_sets.nuanced, *later)) == 2
    assert not answers(sampler_sets.nuanced, *later, seen("red", 0, 2), looks("red", 0, 2, "happy"))


CUT_AWAY = seen("red", 0, 3), *says("red", 2, 7), seen("blue", 3, 12), looks("blue", 3, 8, "sad")
REPLY = [Turn(2, 7, id="a", person="red"), Turn(7.5, 9, id="b", person="blue", replies_to="a")]


@pytest.mark.parametrize(
    ("more", "turns", "is_listener"),
    [
        ([], REPLY, True),
        ([seen("red", 9, 12)], [], True),
        ([], [], False),
        ([seen("green", 5, 7)], REPLY, False),
        ([item(0, 3, "scene", "crowd", "crowd")], REPLY, False),
        (says("blue", 3, 7, "No, we do not."), REPLY, False),
    ],
    ids=["replies", "shares a shot", "may be elsewhere", "one of two", "in a crowd", "talks too"],
)
def test_a_reaction_shot_shows_a_listener_only_where_it_surely_is_one(more, turns, is_listener):
    asked = list(responding.listener(facts_of(*CUT_AWAY, *more, turns=turns)))
    assert [question.answer for question in asked] == ["The person in the blue top looks sad."] * is_listener
    assert all("as they come into view" in question.inference for question in asked)


@pytest.mark.parametrize("speaker", ["narrator", None])
def test_a_face_under_a_voice_from_nowhere_neither_speaks_nor_listens(speaker):
    evidence = seen("blue", 0, 12), looks("blue", 3, 8, "sad"), *says(speaker, 2, 7)
    for asker in (responding.listener, speaking.delivery, speaking.manner):
        assert not answers(asker, *evidence, turns=[Turn(2, 7, id="a", person=speaker), REPLY[1]])
    assert answers(responding.why, *evidence) == ["It may go with the words “We leave at noon.”"]


def test_one_person_in_several_shots_is_not_their_own_listener():
    evidence = seen("red", 0, 4), seen("red", 4, 12), looks("red", 4, 12, "sad"), *says("red", 3, 9)
    found = {answer for at in range(20) for answer in answers(responding.listener, *evidence, clip_id=str(at))}
    assert found == {"The clip does not show a listener's face."}


def test_a_crowd_is_not_an_absence_of_faces():
    evidence = item(0, 12, "scene", "absence", "no face"), *says("narrator", 2, 7)
    assert answers(speaking.delivery, *evidence) == ["The clip does not show the speaker's face."]
    assert not answers(speaking.delivery, *evidence, item(0, 12, "scene", "crowd", "crowd"))


def test_time_in_view_adds_up_across_cuts():
    stretches = [seen(person, start, start + 4) for person in PLACES for start in (0, 4, 8)]
    assert answers(comparing.leading, *stretches, *says("blue", 1, 9)) == ["The person in the blue top."]


def test_twins_on_who_talks_have_the_same_references(monkeypatch):
    def twin_key(talker):
        [question] = comparing.leading(facts_of(seen("red", 0, 12), seen("blue", 0, 12), *says(talker, 1, 9)))
        return question.twin_key

    key = twin_key("red")
    assert twin_key("blue") == key
    monkeypatch.setitem(PLACES, "blue", "the person with glasses")
    assert twin_key("red") != key


def test_in_reverse_shots_the_leader_is_told_by_ear():
    lead = seen("red", 0, 8), *says("red", 0, 4, speaker="one"), *says("red", 4, 7.5, "And no later.", speaker="two")
    assert answers(comparing.leading, *lead, seen("blue", 8, 12), *says("blue", 8, 10, "Fine.")) == [
        "The one who says “We leave at noon.”"
    ]
    assert not answers(comparing.leading, *lead, *says(None, 8, 10, "Fine.", speaker="one"))


def test_a_line_does_not_take_the_readings_of_one_that_it_overlaps():
    long, short = says("red", 0, 8), says("blue", 3, 4, "How awful!")
    readings = item(3, 4, "words", "sentiment", "negative", "blue"), item(3, 4, "voice", "loudness", "louder", "blue")
    evidence = *long, *short, *readings, item(0, 8, "voice", "emotion", "happy", "red")
    for asker in (comparing.agreement, speaking.emphasis, traits.prosody, traits.words):
        assert not answers(asker, *evidence)
    assert answers(traits.voices, *evidence) == ["happy"]


def test_a_tone_is_not_asked_about_under_a_second_voice_that_has_no_words():
    evidence = *says("red", 0, 4), item(0, 4, "voice", "emotion", "happy", "red")
    assert not answers(traits.voices, *evidence, turns=[Turn(0, 4, id="a", person="red"), REPLY[0]])


@pytest.mark.parametrize(
    ("who", "labels"), [(PLACES["blue"], ["sad"]), ("the person on the left", []), ("everyone", ["happy", "sad"])]
)
def test_a_users_question_may_use_a_reference(who, labels):
    facts = facts_of(seen("red", 0, 4), looks("red", 0, 4, "happy"), seen("blue", 4, 8), looks("blue", 4, 8, "sad"))
    question = imported_question(facts, Annotation(media="m", origin="mine", question=f"How does {who} feel?"))
    assert [item.label for item in facts.evidence if item.id in question.evidence_ids] == labels
