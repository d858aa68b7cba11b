"""The things that people are seen to do which are worth asking about."""

from collections.abc import Sequence

from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion, FaceLabel
from gift.schemas.types import Evidence
from gift.transforms.wording.acts import ACTS
from gift.transforms.wording.references import References

_BRIEFEST_EXPRESSION_SECONDS = 0.7
_SURE_EXPRESSION = 0.8
# A happy face is told by its smile. In conversation, what reads as surprise is mostly raised brows.
_UNMARKED = (Emotion.NEUTRAL, Emotion.CALM, Emotion.HAPPY, Emotion.SURPRISED)
_NEED_ANOTHER = (FaceLabel.TURNING_TO, FaceLabel.TURNING_FROM)


def acts_in(evidence: Sequence[Evidence], references: References) -> list[Evidence]:
    """In order of time. A smile that is part of a laugh is left to the laugh."""
    seen = [item for item in evidence if item.modality == "face" and item.person and item.place]
    laughs = [item for item in seen if item.cue == Cue.LAUGH]

    def is_act(item: Evidence) -> bool:
        if item.cue == Cue.EMOTION:
            is_sure = item.confidence is None or item.confidence >= _SURE_EXPRESSION
            return is_sure and item.label not in _UNMARKED and item.seconds >= _BRIEFEST_EXPRESSION_SECONDS
        if item.cue == Cue.SMILE:
            return not any(laugh.person == item.person and laugh.overlap(item) > 0 for laugh in laughs)
        return item.label in ACTS and (item.label not in _NEED_ANOTHER or references.of(item.toward) is not None)

    return sorted(filter(is_act, seen), key=lambda item: item.start)
