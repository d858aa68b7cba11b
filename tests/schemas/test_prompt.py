import pytest

from gift.schemas.moments import moments_in
from gift.schemas.prompt import nearest_lines, prompt_text, subtitle_lines
from gift.schemas.types import Span, Word


def said(text, start, **who):
    return [Word(start + at, start + at + 1, word, **who) for at, word in enumerate(text.split())]


WORDS = said("We leave at noon.", 60, person="person 2") + said("Not me.", 64, person="person 1") + said("Oh.", 70)


def test_a_prompt_has_times_speakers_and_lettered_options():
    assert prompt_text("Who stays?", ["Ann", "Bo"], subtitle_lines(WORDS), 60.0).splitlines() == [
        "The clip starts at 60.0 s.",
        "Subtitles:",
        "[60.0 s] Speaker 1: We leave at noon.",
        "[64.0 s] Speaker 2: Not me.",
        "[70.0 s] Oh.",
        "Who stays?",
        "A. Ann",
        "B. Bo",
    ]


def test_voices_stand_for_people_where_nobody_was_linked():
    words = said("Hello there", 0, speaker="speaker 7") + said("Hi", 2, speaker="speaker 3")
    assert [line.text for line in subtitle_lines(words, is_timed=False)] == ["Speaker 1: Hello there", "Speaker 2: Hi"]


@pytest.mark.parametrize(
    ("question", "moments"),
    [
        ("How does the speaker sound between 73.0 s and 75.5 s?", [(73, 75.5)]),
        ("How does the man on the left at 2.0 s look from 3 to 4.5 seconds?", [(3, 4.5), (2, 2)]),
        ("Who nods during “not me”?", [(64, 66)]),
        ("Who says “wait 5 seconds”?", []),
        ("Why do the 2 sisters laugh?", []),
    ],
)
def test_the_moments_that_a_question_names(question, moments):
    assert moments_in(question, WORDS) == [Span(*pair) for pair in moments]


def test_the_lines_near_the_moment_are_cut_last():
    lines = subtitle_lines([word for at in range(20) for word in said("One more line.", 3 * at)])
    assert [line.start for line in nearest_lines(lines, [Span(51.5, 53)], 3, lambda text: 1)] == [48, 51, 54]
    assert [line.start for line in nearest_lines(lines, [Span(51.5, 53)], 3, lambda text: 9)] == [51]
