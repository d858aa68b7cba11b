"""Each proposer says what happened, and stays silent where the scene does not settle it."""

import pytest

from gift.transforms.questions.joint import PROPOSERS
from tests.synthetic.conversation import does, facts_of, heard, item, looks, says, seen

TWO, THREE = (seen("red"), seen("blue")), (seen("red"), seen("blue"), seen("green"))
OFFER = says("red", 2, 5, "Shall I give you a lift?")
THANKS = says("blue", 5.5, 7, "Sure, thanks.")
SMILE = does("blue", 4, 5.4, "smiling")
LOUDER = item(5.5, 7, "voice", "loudness", "louder", "blue")


def answers(task, *evidence, **options):
    return [proposal.answer for proposal in PROPOSERS[task](facts_of(*evidence, **options))]


@pytest.mark.parametrize(
    ("task", "evidence", "expected"),
    [
        ("listener", [*TWO, *OFFER, SMILE, does("blue", 4.5, 5, "nodding")], ["They smile and nod."]),
        ("listener", [*TWO, *OFFER, does("blue", 9, 10, "nodding")], []),
        ("listener", [*TWO, *OFFER, does("red", 3, 4, "nodding")], []),
        (
            "listener",
            [*TWO, *OFFER, does("blue", 3, 4, "turning away", "red")],
            ["They turn away from the person in red."],
        ),
        (
            "listener",
            [*TWO, *OFFER, does("blue", 1, 6, "looking toward", "red")],
            ["They look toward the speaker, and do not smile."],
        ),
        ("listener", [*THREE, *OFFER, does("blue", 1, 6, "looking toward", "green")], []),
        ("delivery", [*TWO, *OFFER, does("red", 3, 4, "nodding")], []),
        ("leading", [*TWO, *OFFER], []),
        ("who_reacts", [*THREE, *OFFER, SMILE], ["The person in blue."]),
        ("who_reacts", [*THREE, *OFFER, SMILE, does("green", 4, 5, "smiling")], []),
        ("contrast", [*THREE, *OFFER, SMILE], ["The person in blue smiles; the person in green does not."]),
        ("contrast", [*THREE, *OFFER, SMILE, does("green", 4, 5, "smiling")], ["Both smile."]),
        ("smile_returned", [*TWO, *OFFER, SMILE], ["No, they do not smile."]),
        ("smile_returned", [*TWO, *OFFER, SMILE, does("red", 5, 6, "smiling")], ["Yes, they smile back."]),
        ("order", [*TWO, *OFFER, SMILE, does("red", 5, 6, "smiling")], ["The person in blue."]),
        ("next_move", [*TWO, *OFFER, does("red", 5.2, 6, "smiling")], ["They smile."]),
        ("delivery", [*TWO, *OFFER, *THANKS, does("blue", 5.5, 7, "smiling")], ["They smile."]),
        ("reply", [*THREE, *OFFER, *THANKS], ["The person in red says it, and the person in blue responds."]),
        ("reply", [*TWO, *says("red", 2, 5, "Shall I give you a"), *says("blue", 5.1, 6, "lift?")], []),
        ("hesitation", [*TWO, *OFFER, *says("blue", 5.1, 7, "Sure, thanks.")], ["They respond at once."]),
        ("hesitation", [*TWO, *OFFER, *says("blue", 6.5, 8, "Sure, thanks.")], ["They respond after a pause."]),
        ("hesitation", [*TWO, *OFFER, *THANKS], []),
        (
            "cutaway",
            [seen("red", 0, 2), seen("blue", 2, 8), *OFFER],
            ["The person in red says it, while the person in blue is shown."],
        ),
        ("cutaway", [*TWO, *OFFER], []),
        ("silence", [*TWO, *OFFER, *THANKS], []),
        (
            "silence",
            [*TWO, *OFFER, *says("blue", 7, 8, "Sure, thanks.")],
            ["Someone else comes in: the person in blue."],
        ),
        ("silence", [*TWO, *OFFER, *says("red", 7, 8, "It is late.")], ["The same person goes on: the person in red."]),
        ("silence", [*TWO, *OFFER, *says(None, 7, 8, "It is late.")], []),
        ("questioner", [*TWO, *OFFER, *THANKS], []),
        (
            "questioner",
            [*TWO, *OFFER, *THANKS, *says("red", 7.5, 9, "Where to?"), *says("blue", 9.5, 11, "The station.")],
            ["The person in red asks, and the person in blue responds."],
        ),
        ("listener", [*TWO, *OFFER, looks("blue", 3, 5, "sad")], ["They look sad."]),
        ("listener", [*TWO, *OFFER, item(3, 5, "face", "emotion", "sad", "blue", confidence=0.7)], []),
        ("listener", [*TWO, *OFFER, looks("blue", 3, 5, "surprised")], []),
        ("emphasis", [*TWO, *OFFER, *THANKS, LOUDER], []),
        (
            "emphasis",
            [*TWO, *OFFER, *THANKS, LOUDER, item(5.5, 7, "voice", "pace", "faster", "blue")],
            ["They speak louder than usual and speak faster than usual."],
        ),
        ("listener", [*THREE, *OFFER, *says("green", 2.5, 5, "Take the train instead."), SMILE], []),
        ("left_out", [*THREE, *OFFER, *THANKS], ["The person in green."]),
        ("left_out", [*THREE, *OFFER, *THANKS, item(3, 4, "voice", "turn", "speaking")], []),
        ("addressee", [*THREE, *OFFER, does("red", 2, 5, "looking toward", "green")], ["The person in green."]),
        ("attention", [*THREE, *OFFER, does("green", 2, 5, "looking toward", "blue")], ["The person in blue."]),
        ("leading", [*TWO, *OFFER, *THANKS], ["The person in red."]),
        ("leading", [*TWO, *OFFER, *THANKS, *says(None, 8, 12, "That may be either of them.")], []),
        (
            "laugh_line",
            [*TWO, *OFFER, *THANKS, heard(7.2, 9, "audience laughter")],
            ["The person in blue, with “Sure, thanks”."],
        ),
        ("laugh_line", [*TWO, *OFFER, *THANKS, heard(12, 14, "audience laughter")], []),
        (
            "sound_reaction",
            [*TWO, *OFFER, heard(5.1, 7, "laughter"), does("blue", 5, 7, "laughing")],
            ["Yes, they laugh."],
        ),
        ("sound_reaction", [*TWO, *OFFER, heard(5.1, 7, "laughter")], ["No, they do not smile."]),
        (
            "laugh_line",
            [*TWO, *OFFER, heard(5.2, 7, "audience laughter"), *says("red", 5.3, 5.7, "And then.")],
            ["The person in red, with “Shall I give you a lift?”"],
        ),
        (
            "interruption",
            [*TWO, *OFFER, *says("blue", 4, 8, "No need, I have my bike.")],
            ["The person in blue cuts in, and the person in red gives way."],
        ),
        (
            "change",
            [*TWO, *OFFER, *THANKS, does("red", 5.5, 7, "smiling")],
            ["At first they do not smile; then they smile."],
        ),
        (
            "agreement",
            [
                *TWO,
                *OFFER,
                does("red", 2, 5, "smiling"),
                item(2, 5, "words", "sentiment", "negative", "red"),
            ],
            ["No: the words are negative, but they smile."],
        ),
    ],
)
def test_what_each_proposer_answers(task, evidence, expected):
    assert answers(task, *evidence) == expected


@pytest.mark.parametrize("task", ["smile_returned", "who_reacts"])
def test_a_face_that_was_not_read_is_never_said_not_to_smile(task):
    assert answers(task, *TWO, *OFFER, SMILE) and not answers(task, *TWO, *OFFER, SMILE, unread=["red"])


def test_a_reaction_shot_after_a_cut_counts():
    cut_away = seen("red", 0, 3.5), seen("blue", 3.5, 8), *OFFER, SMILE
    assert answers("listener", *cut_away, cuts=[3.5]) == ["They smile."]


@pytest.mark.parametrize("speaker", ["narrator", None])
def test_a_face_under_a_voice_from_nowhere_neither_speaks_nor_listens(speaker):
    evidence = seen("blue"), looks("blue", 3, 8, "sad"), *says(speaker, 2, 7)
    assert not [task for task in PROPOSERS if answers(task, *evidence)]


def test_a_smile_that_goes_on_across_a_cut_is_no_new_response():
    evidence = *TWO, *OFFER, does("blue", 0, 1.2, "smiling"), does("blue", 1.2, 5, "smiling")
    assert not answers("listener", *evidence)


def test_a_crowd_is_not_an_absence_of_faces():
    evidence = item(0, 20, "scene", "absence", "no face"), *says("narrator", 2, 7)
    assert answers("delivery", *evidence) == ["The speaker's face is not shown."]
    assert not answers("delivery", *evidence, item(0, 12, "scene", "crowd", "crowd"))


def test_a_long_line_is_quoted_by_the_part_that_the_act_comes_at():
    story = "We drove all night through the hills and the rain to get there, and then the whole place was shut."
    [proposal] = PROPOSERS["listener"](facts_of(*TWO, *says("red", 0, 10, story), does("blue", 9, 10.5, "laughing")))
    assert "“…and then the whole place was shut”" in proposal.question[0]


def test_words_that_are_said_twice_pick_out_no_moment():
    assert not answers("listener", *TWO, *OFFER, *says("red", 12, 15, OFFER[1].quote), SMILE)
