"""Twins among `traits` records: the label that is read in one source is a wrong option in another."""

from collections.abc import Sequence

from gift.schemas.labels import Emotion, Sentiment
from gift.schemas.tasks import Task
from gift.transforms.select.choosing import Candidate, Chosen
from gift.transforms.select.label_caps import cap_labels
from gift.transforms.select.twins import pair_twins
from gift.transforms.settings import SelectSettings

# Each has one label at a time. Two sounds, or a smile and a nod, may both be true.
TASKS = (Task.FACE, Task.VOICE, Task.WORD_EMOTION, Task.WORD_SENTIMENT, Task.OVERALL_EMOTION, Task.OVERALL_SENTIMENT)
_EMOTIONS = {
    Emotion.HAPPY,
    Emotion.SAD,
    Emotion.ANGRY,
    Emotion.FEARFUL,
    Emotion.DISGUSTED,
    Emotion.SURPRISED,
    Emotion.NEUTRAL,
}


def cap_and_pair(candidates: Sequence[Candidate], settings: SelectSettings) -> Chosen:
    """Happy does not rule out positive, nor a corpus's own labels each other, so only gift's two sets make twins."""
    capped = list(cap_labels(candidates, settings.max_label_share))
    yield from capped
    gone = {choice.record_id for _, choice in capped}
    waiting = [candidate for candidate in candidates if candidate.record_id not in gone]
    labels = _EMOTIONS if any(own.label in _EMOTIONS - {Emotion.NEUTRAL} for own in waiting) else set(Sentiment)
    yield from pair_twins([candidate for candidate in waiting if candidate.label in labels], settings.max_options)
