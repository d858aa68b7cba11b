"""Whose laugh, cry, sigh or gasp it is, where the voice alone tells."""

import re

from gift.runtime.text import plain_words
from gift.schemas.types import Span, Turn
from gift.transforms.elements import Scene

_MOSTLY = 0.5
_SPELLED_SOUND = re.compile(r"[aeouhm]*h[aeouhm]*")  # As in "haha", "ah" and "hmm".


def makers_turn(sound: Span, scene: Scene) -> Turn | None:
    """The one turn that the sound is in. Under words it may as well be a listener's."""
    turns = [turn for turn in scene.turns if turn.overlap(sound) > 0]
    if len(turns) != 1 or turns[0].overlap(sound) < _MOSTLY * sound.seconds:
        return None
    words = " ".join(word.text for word in scene.transcript.words if word.overlap(sound) > _MOSTLY * word.seconds)
    return turns[0] if all(_SPELLED_SOUND.fullmatch(word) for word in plain_words(words)) else None
