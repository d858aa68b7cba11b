from gift.runtime.lines import group_into_lines
from gift.schemas.types import Word


def texts(lines):
    return [" ".join(word.text for word in line) for line in lines]


def test_a_line_ends_at_a_stop_at_a_pause_or_when_full():
    starts = {"Yes.": 0, "We": 0.2, "won": 0.4, "the": 0.6, "cup": 0.8, "today": 2}
    words = [Word(start, start + 0.2, text, None, 1.0) for text, start in starts.items()]
    assert texts(group_into_lines(words)) == ["Yes.", "We won the cup", "today"]
    short = group_into_lines(words, is_full=lambda line, _: len(line) == 3)
    assert texts(short) == ["Yes.", "We won the", "cup", "today"]
