"""Turns, and how they meet, from pieces of speech whose voices are known."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gift.schemas.types import Span, Word
from gift.transforms.people.dialogue import Speech, turns_of
from gift.transforms.people.word_pieces import pieces_of_words


def timed_words(start, end, text, who=None):
    step = (end - start) / max(1, len(text.split()))
    return [
        Word(start + step * at, start + step * (at + 1), word, who, person=who) for at, word in enumerate(text.split())
    ]


def said(start, end, who, text="Some more words."):
    return Speech(Span(start, end), who, who, timed_words(start, end, text, who))


def test_a_reply_has_its_gap_and_the_turn_that_it_answers():
    question, answer, later = turns_of([said(0, 2, "a", "When do we leave?"), said(2.4, 3, "b"), said(20, 22, "a")])
    assert (question.gap, question.replies_to, question.text) == (None, None, "When do we leave?")
    assert (answer.gap, answer.replies_to, answer.role, answer.overlaps) == (0.4, question.id, "turn", [])
    assert (later.gap, later.replies_to) == (17, None)


def test_a_breath_does_not_end_a_turn_and_nobody_replies_to_themselves():
    first, second = turns_of([said(0, 2, "a", "We leave"), said(2.2, 3, "a", "at noon."), said(5.5, 7, "a")])
    assert (first.start, first.end, first.text) == (0, 3, "We leave at noon.")
    assert second.replies_to is None


def test_a_quick_exchange_keeps_its_turns():
    turns = turns_of([said(0, 2, "a"), said(2.05, 2.7, "b", "Which one?"), said(2.75, 4, "a")])
    assert [(turn.person, turn.replies_to) for turn in turns] == [("a", None), ("b", "turn 1"), ("a", "turn 2")]


def test_whoever_stops_under_an_interruption_gives_way():
    first, second = turns_of([said(0, 4, "a"), said(2.5, 7, "b")])
    assert (second.role, second.gap, second.replies_to) == ("interruption", -1.5, first.id)
    assert (first.overlaps, second.overlaps) == ([second.id], [first.id])
    assert (first.gives_way_to, second.gives_way_to) == (second.id, None)


def test_an_interruption_that_fails_gives_way_itself():
    holder, attempt = turns_of([said(0, 8, "a"), said(2, 3.5, "b", "But that is not")])
    assert (attempt.role, attempt.gives_way_to, holder.gives_way_to) == ("interruption", holder.id, None)


def test_a_close_handover_is_no_interruption():
    first, second = turns_of([said(0, 3, "a"), said(2.88, 5, "b")])
    assert second.gap < 0 and (second.role, first.gives_way_to) == ("turn", None)


@pytest.mark.parametrize("sound", ["Mm-hm.", "Yeah.", "Uh-huh", ""])
def test_a_backchannel_takes_no_floor(sound):
    holder, listener, third = turns_of([said(0, 6, "a"), said(2, 2.6, "b", sound), said(6.5, 8, "c")])
    assert (listener.role, listener.gives_way_to, holder.gives_way_to) == ("backchannel", None, None)
    assert (third.replies_to, third.gap) == (holder.id, 0.5)


@pytest.mark.parametrize(("before", "role"), [("So we went home,", "backchannel"), ("Are you coming?", "turn")])
@pytest.mark.parametrize("pause", [0.7, 1.2])
def test_yeah_in_a_pause_is_an_answer_only_after_a_question(before, role, pause):
    turns = turns_of([said(0, 3, "a", before), said(3.1, 3.5, "b", "Yeah."), said(3 + pause, 7, "a")])
    assert [turn.role for turn in turns if turn.person == "b"] == [role]


def test_unknown_voices_are_not_joined_and_neither_interrupt_nor_reply():
    turns = turns_of([said(0, 3, None), said(2, 5, None), said(5.1, 6, None)])
    assert [(turn.role, turn.replies_to, turn.gives_way_to) for turn in turns] == [("turn", None, None)] * 3


_PIECES = st.tuples(
    st.integers(0, 200),
    st.integers(1, 50),
    st.sampled_from(["a", "b", "c", None]),
    st.sampled_from(["Yeah.", "Go on now."]),
)


@given(st.lists(_PIECES, max_size=8))
def test_any_dialogue_keeps_its_words_and_points_only_at_its_own_turns(pieces):
    speech = [said(start / 10, (start + length) / 10, who, text) for start, length, who, text in pieces]
    turns = {turn.id: turn for turn in turns_of(speech)}
    assert sum(len(turn.text.split()) for turn in turns.values()) == sum(len(piece.words) for piece in speech)
    for turn in turns.values():
        assert all(turn.id in turns[other].overlaps for other in turn.overlaps)
        assert turn.gives_way_to is None or turns[turn.gives_way_to].end > turn.end
        if turn.replies_to:
            assert turns[turn.replies_to].start < turn.start and turns[turn.replies_to].speaker != turn.speaker


def test_a_change_of_voice_falls_where_the_sentence_ends_though_word_times_are_rough():
    words = timed_words(0, 2.2, "We leave at twelve noon.") + timed_words(2.2, 4, "Nobody told me.")
    assert pieces_of_words(words, [Span(0, 1.85), Span(1.85, 4)], "ab") == [0] * 5 + [1] * 3


def test_a_backchannel_takes_no_word_from_the_sentence_that_it_overlaps():
    words = timed_words(0, 4, "and then we all went down to the river")
    assert pieces_of_words(words, [Span(0, 4), Span(1.5, 2.3)], "ab") == [0] * 9


def test_a_word_far_from_any_speech_is_nobodys():
    words = [Word(0, 1, "Here."), Word(10, 11, "Stray."), Word(20, 21, "There.")]
    assert pieces_of_words(words, [Span(0, 1), Span(20, 21)], "ab") == [0, None, 1]
    assert pieces_of_words(words, [], []) == [None] * 3 and pieces_of_words([], [Span(0, 1)], "a") == []
