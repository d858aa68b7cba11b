"""Which of a record's claims a sentence mentions, and whether it has them in their order."""

import re
from collections.abc import Sequence

from gift.schemas.cues import Cue
from gift.schemas.labels import FaceLabel, SoundEvent, VoiceLabel
from gift.schemas.types import Claim
from gift.transforms.verify.grounding import IMPLIED
from gift.transforms.wording import terms

# Other labels' words are as often about something else: "a higher offer", "music to their ears".
BEHAVIOURS = {*FaceLabel, SoundEvent.LAUGHTER, SoundEvent.APPLAUSE, VoiceLabel.LOUDER, VoiceLabel.QUIETER}
_ALSO_IMPLIED: dict[str, set[str]] = IMPLIED | {
    FaceLabel.LAUGHING: {FaceLabel.SMILING, SoundEvent.LAUGHTER},
    FaceLabel.SMILING: {SoundEvent.LAUGHTER},
}
_SEQUENCE = re.compile(r"\bthen\b|\b(?:before|after)\b(?!,| (?:all|that|this|which)\b)")
# In "A, and after B, C", the word orders B and C, and says nothing of A.
_OPENS_A_CLAUSE = re.compile(r"(?:[,;]|\b(?:and|but|then|while)) (?:(?:just|right|only|soon|even|\w+ly) )?$")
_SLACK_SECONDS = 0.3


def labels_shown(claim: Claim) -> set[str]:
    labels = {claim.label or ""} | terms.labels_in(claim.label or "")
    return labels | {implied for label in labels for implied in _ALSO_IMPLIED.get(label, ())}


def is_out_of_order(text: str, stated: Sequence[Claim]) -> bool:
    """Whether everything that is said to come later comes before the rest begins."""
    for link in _SEQUENCE.finditer(terms.QUOTE.sub(lambda quote: "_" * len(quote[0]), text)):
        left, right = text[: link.start()], text[link.end() :]
        if link[0] != "then" and _OPENS_A_CLAUSE.search(left):
            continue
        sides = (right, left) if link[0] == "after" else (left, right)
        earlier, later = (_mentioned(side, stated) for side in sides)
        if earlier and later and max(map(_latest, later)) < min(claim.start for claim in earlier):
            return True
    return False


def _latest(claim: Claim) -> float:
    """A line or a gesture comes when it starts. A look or a smile may be spoken of for as long as it lasts."""
    is_brief = claim.cue in (Cue.LINE, Cue.NOD, Cue.HEAD_SHAKE)
    return claim.start + _SLACK_SECONDS if is_brief else claim.end - _SLACK_SECONDS


def _mentioned(text: str, stated: Sequence[Claim]) -> list[Claim]:
    labels, quotes = terms.labels_in(text) & BEHAVIOURS, terms.quotes_in(text)
    return [
        claim
        for claim in stated
        if labels & labels_shown(claim) or any(terms.contains(claim.quote or "", quote) for quote in quotes)
    ]
