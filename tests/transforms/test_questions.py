"""Which questions a clip gets, their twins, and that they stay true across cuts and crosstalk."""

from collections import Counter

import pytest

from gift.pipelines.plan import work_store
from gift.pipelines.settings import Settings
from gift.runtime.errors import UsageError
from gift.settings import resolve
from gift.transforms.clip import ClipView
from gift.transforms.elements import Annotation, Verified
from gift.transforms.questions import sampler_sets, traits
from gift.transforms.questions.imported import imported_question
from gift.transforms.questions.stage import Questions, ask
from gift.transforms.questions.timing import changes, onsets
from tests.synthetic.conversation import PLACES, does, facts_of, item, looks, says, seen
from tests.synthetic.datasets import finished, perceived_clip

TABLE = (
    *map(seen, PLACES),
    *says("red", 0, 3, "Shall we get some lunch?"),
    *says("blue", 3.5, 6, "Where would you like to go?"),
    *says("green", 6.5, 9, "There is a new place nearby."),
    *says("red", 9.5, 12, "That will do for me."),
    does("green", 1, 2.5, "smiling"),
    does("red", 7, 8, "nodding"),
)
OWN_PROPOSER = """
import gift

class LastWord(gift.Proposer):
    task = "last_word"

    def propose(self, scene):
        line = [item for item in scene.evidence if item.cue == "line"][-1]
        face = next(item for item in scene.evidence if item.cue == "emotion" and item.place == line.place)
        yield gift.Proposal("Who has the last word?", scene.sight_reference(line.person), [line, face])
        yield gift.Proposal("What is going on?", "They are getting divorced.", [line, face])
"""


def answers(asker, *evidence, **options):
    return [question.answer for question in asker(facts_of(*evidence, **options))]


def asked(*evidence, **settings):
    chosen = resolve(Settings(), overrides={f"questions.{key}": value for key, value in settings.items()})
    return ask(facts_of(*evidence), [], chosen.questions, is_cut=True)


def twins(*evidence, task):
    questions = [question for question in asked(*evidence, tasks=task) if question.twin_key]
    return sorted(question.answer for question in questions)


def test_users_choose_tasks_weights_and_a_cap():
    assert Counter(question.task for question in asked(*TABLE, tasks="reply,listener")) == {"reply": 3, "listener": 2}
    weighted = asked(*TABLE, tasks="reply,listener,left_out", **{"weights.reply": "0.3", "weights.left_out": 0})
    assert Counter(question.task for question in weighted) == {"reply": 1, "listener": 2}
    capped = asked(*TABLE, per_clip=4)
    assert len(capped) == len({question.task for question in capped}) == 4 < len(asked(*TABLE))


@pytest.mark.parametrize("setting", [{"questions.tasks": "lisener"}, {"questions.weights.lisener": 2}])
def test_a_mistyped_task_is_an_error(setting):
    with pytest.raises(UsageError, match=r"no task `lisener`.*listener"):
        Questions(resolve(Settings(), overrides=setting).questions)


def test_a_users_proposer_is_asked_and_verified_like_any_other(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_PROPOSER)
    own = {"questions.extra": f"{tmp_path}/mine.py:LastWord", "questions.tasks": "last_word"}
    store = work_store(str(tmp_path))
    ref = finished(perceived_clip(1, store, light=True), store, resolve(Settings(), overrides=own))
    verified = ClipView(ref, store).result("verify", Verified)
    assert [(record.task, len(record.steps)) for record in verified.kept] == [("last_word", 2)]
    assert [(record.answer, record.reason) for record in verified.rejected] == [
        ("They are getting divorced.", "claims")
    ]


def test_one_clip_gives_twins_whose_options_are_all_its_own():
    assert sorted(answer.split()[3] for answer in twins(*TABLE, task="reply")) == sorted(PLACES)
    assert twins(*TABLE, task="listener") == ["They nod.", "They smile."]


def test_an_answer_that_could_be_true_of_its_twin_is_no_option():
    assert not twins(*TABLE, does("red", 8.6, 9, "smiling"), task="listener")


def test_a_question_that_quotes_an_option_has_no_twin():
    lines = *says("red", 0, 3, "Is it blue?"), *says("green", 3.5, 6, "Do go on."), *says("blue", 6.5, 9)
    rhyme = *map(seen, PLACES), *lines
    assert len(asked(*rhyme, tasks="left_out")) == 2 and not twins(*rhyme, task="left_out")


def test_not_shown_is_asked_once_a_clip_at_most():
    faceless = item(0, 20, "scene", "absence", "no face"), *says("voice", 0, 3), *says("voice", 4, 7, "And no later.")
    assert [question.label for question in asked(*faceless)].count("not shown") == 1


def test_reactions_come_from_what_different_people_show():
    scene = seen("red"), seen("blue"), *says("red", 2, 5), looks("red", 0, 8, "happy")
    assert not asked(*scene, looks("blue", 0, 8, "happy"), tasks="moment")
    assert [question.label for question in asked(*scene, looks("blue", 0, 8, "sad"), tasks="moment")] == [
        "happy and sad"
    ]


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


def test_twins_on_who_talks_have_the_same_references(monkeypatch):
    def twin_key(talker):
        other = says("blue" if talker == "red" else "red", 9, 11, "I see what you mean.")
        [question] = asked(seen("red"), seen("blue"), *says(talker, 1, 9), *other, tasks="leading")
        return question.twin_key

    key = twin_key("red")
    assert key and twin_key("blue") == key
    monkeypatch.setitem(PLACES, "blue", "the person with glasses")
    assert twin_key("red") != key


def test_a_line_does_not_take_the_readings_of_one_that_it_overlaps():
    long, short = says("red", 0, 8), says("blue", 3, 4, "How awful!")
    readings = item(3, 4, "words", "sentiment", "negative", "blue"), item(3, 4, "voice", "loudness", "louder", "blue")
    evidence = seen("red"), seen("blue"), *long, *short, *readings, item(0, 8, "voice", "emotion", "happy", "red")
    assert not asked(*evidence, tasks="agreement,emphasis,prosody,word_sentiment")
    assert answers(traits.voices, *evidence) == ["happy"]


def test_a_tone_is_not_asked_about_under_a_second_voice_that_has_no_words():
    evidence = *says("red", 0, 4), item(0, 4, "voice", "emotion", "happy", "red")
    assert answers(traits.voices, *evidence)
    assert not answers(traits.voices, *evidence, item(2, 7, "voice", "turn", "speaking", "blue"))


@pytest.mark.parametrize(
    ("who", "labels"), [(PLACES["blue"], ["sad"]), ("the person on the left", []), ("everyone", ["happy", "sad"])]
)
def test_a_users_question_may_use_a_reference(who, labels):
    facts = facts_of(seen("red", 0, 4), looks("red", 0, 4, "happy"), seen("blue", 4, 8), looks("blue", 4, 8, "sad"))
    question = imported_question(facts, Annotation(media="m", origin="mine", question=f"How does {who} feel?"))
    assert [item.label for item in facts.evidence if item.id in question.evidence_ids] == labels
