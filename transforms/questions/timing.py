"""When expressions begin and change, and what is heard as they do."""

import itertools
from collections.abc import Iterator

from gift.schemas.labels import Emotion, SoundEvent
from gift.schemas.types import Evidence, Span
from gift.transforms.questions.facts import BRIEFEST_EXPRESSION, Facts
from gift.transforms.wording.references import identity

# Seconds.
_QUICKEST_RESPONSE, _SLOWEST_RESPONSE = 0.2, 1.5
_IN_VIEW_BEFORE_ONSET = 0.6
_SOUND_OVER_LAST_WORDS = 0.6
_REPEAT_GAP = 1.5
_CHANGE_GAP = 2.5
_SHOWN_AFTER_ONSET = 1


def trigger_of(facts: Facts, expression: Evidence) -> Evidence | None:
    """The latest line or sound that is under way, or just over, as the expression begins."""
    sounds = [sound for sound in facts.sounds if sound.label != SoundEvent.MUSIC]
    near = [
        item
        for item in (*facts.lines, *sounds)
        if item.start + _QUICKEST_RESPONSE <= expression.start <= item.end + _SLOWEST_RESPONSE
    ]
    return max(near, key=lambda item: item.start, default=None)


def remark_before(facts: Facts, sound: Evidence) -> Evidence | None:
    """The remark that ends as the sound begins, with no other words between."""
    begun = [remark for remark in facts.remarks if remark.start + _QUICKEST_RESPONSE <= sound.start]
    near = [remark for remark in begun if -_SOUND_OVER_LAST_WORDS <= sound.start - remark.end <= _SLOWEST_RESPONSE]
    remark = max(near, key=lambda remark: remark.end, default=None)
    gap = Span(remark.end, sound.start) if remark else sound
    return None if any(turn.overlap(gap) > _QUICKEST_RESPONSE for turn in facts.turns) else remark


def is_seen_to_begin(facts: Facts, expression: Evidence) -> bool:
    is_tracked = expression.person in facts.staging.presences
    return is_tracked and expression.start >= facts.staging.seen_since(expression) + _IN_VIEW_BEFORE_ONSET


def onsets(facts: Facts) -> list[Evidence]:
    """Expressions that begin on a face already in view, rather than at a cut, and are not a repeat."""
    return [
        item
        for item in facts.expressions
        if item.label != Emotion.NEUTRAL
        and item.seconds >= BRIEFEST_EXPRESSION
        and is_seen_to_begin(facts, item)
        and not any(_repeats(item, earlier) for earlier in facts.expressions)
    ]


def changes(facts: Facts) -> Iterator[tuple[Evidence, Evidence]]:
    """Each expression with the different one that follows it on the same face, with no cut or absence between."""
    for person in dict.fromkeys(map(identity, facts.expressions)):
        own = [item for item in facts.expressions if identity(item) == person and item.seconds >= BRIEFEST_EXPRESSION]
        for before, after in itertools.pairwise(own):
            is_watched = facts.staging.seen_since(after) == facts.staging.seen_since(before)
            if before.label != after.label and after.start - before.end < _CHANGE_GAP and is_watched:
                yield before, after


def through_onset(start: float, expression: Evidence) -> Span:
    return Span(start, expression.start + _SHOWN_AFTER_ONSET)


def _repeats(item: Evidence, earlier: Evidence) -> bool:
    is_alike = (earlier.person, earlier.label) == (item.person, item.label)
    return is_alike and 0 <= item.start - earlier.end < _REPEAT_GAP
