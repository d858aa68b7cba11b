"""Clauses that say no more than that a sound is heard."""

import re
from collections.abc import Sequence

from gift.schemas.cues import Cue
from gift.schemas.labels import SoundEvent
from gift.transforms.claims.lookup import claim_of
from gift.transforms.elements import Perceived
from gift.transforms.verify.free_text.clause_check import UNVERIFIED, Held
from gift.transforms.verify.free_text.when import When
from gift.transforms.wording import terms

_HEARING_WORDS = terms.stems("audience crowd studio heard can audible sound follows bursts into out background plays")
_DENIED_OR_PERSONAL = re.compile(r"\bno\b|not|n't|§")


def sound_heard(text: str, scene: Perceived, times: Sequence[When]) -> Held:
    labels = terms.labels_in(text) & set(terms.EVENTS)
    rest = " ".join(word for word in text.split() if not terms.labels_in(word) & labels)
    if not labels or _DENIED_OR_PERSONAL.search(text) or terms.stems(rest) - _HEARING_WORDS:
        return UNVERIFIED
    if SoundEvent.AUDIENCE_LAUGHTER in labels:
        labels.remove(SoundEvent.LAUGHTER)
    elif SoundEvent.LAUGHTER in labels:
        labels.add(SoundEvent.AUDIENCE_LAUGHTER)
    sounds = [item for item in scene.evidence if item.cue == Cue.EVENT and item.label in labels]
    heard = [sound for sound in sounds if any(sound.overlap(when.span) > 0 for when in times)]
    return Held("supported", heard, [claim_of(sound) for sound in heard], heard) if heard else UNVERIFIED
