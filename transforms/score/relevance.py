"""Each frame's relevance to a question, from the picture, the timed words, the evidence and the times stated."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gift.schemas.cues import Cue
from gift.schemas.types import Evidence, Person, Span, Timed
from gift.transforms.elements import Utterance
from gift.transforms.score.line_matches import line_matches
from gift.transforms.wording.references import References, identity
from gift.transforms.wording.terms import labels_in, labels_of, quotes_in, times_in

_PICTURE_WEIGHT, _PICTURE_WEIGHT_ON_SPEECH = 1.0, 0.2
_WORDS_WEIGHT, _EVIDENCE_WEIGHT, _TIMES_WEIGHT = 1.6, 0.8, 2.5
_PICTURE_RANGE = 0.05  # A smaller spread of cosines is noise, as in a still shot.
_SAME_SHOT = 0.8  # Cosine between neighbouring frames.
_NAMED_PERSON_MATCH = 0.3
_FADE_FRAMES, _SHORTEST_FADE_SECONDS = 2, 0.3
_ABOUT_SPEECH = re.compile(
    r"“|\b(?:sa(?:ys?|id|ying)|t(?:alk|ell|old)|mention|remark|speaks? (?:of|about)|discuss|explain|ask|hear"
    r"|word|line\b|comes? up|brings? up|refers?|describ(?:ed|es|ing)|topic|subject|stor(?:y|ies))"
)


class ClipContent(NamedTuple):
    """What the scorer may know of a clip. It is never told which evidence a record cites."""

    times: np.ndarray
    embeddings: np.ndarray
    utterances: Sequence[Utterance]
    evidence: Sequence[Evidence]
    people: Sequence[Person] = ()


def is_anchored(clip: ClipContent, hint: str) -> bool:
    """Whether it states its time or quotes its line. The picture then has nothing to add."""
    text = References(clip.people, clip.evidence).mask(hint).text
    return bool(times_in(text) or (clip.utterances and quotes_in(text)))


def fuse(clip: ClipContent, hint: str, frame_cosines: np.ndarray, line_cosines: np.ndarray) -> np.ndarray:
    """Scores in [0, 1]. A question on what is said leans on the words, and any other on the picture."""
    masked = References(clip.people, clip.evidence).mask(hint)
    text, named, labels = masked.text, masked.people, labels_in(masked.text)
    on_speech = bool(clip.utterances and _ABOUT_SPEECH.search(text.lower()))
    picture = _stretched(_within_shots(frame_cosines, clip.embeddings))
    words = _spread(clip.times, clip.utterances, line_matches(clip.utterances, text, line_cosines, on_speech=on_speech))
    evidence = _spread(clip.times, clip.evidence, [_evidence_match(item, named, labels) for item in clip.evidence])
    total = (_PICTURE_WEIGHT_ON_SPEECH if on_speech else _PICTURE_WEIGHT) * picture
    total = total + _WORDS_WEIGHT * words + _EVIDENCE_WEIGHT * evidence
    if stated := times_in(text):
        total += _TIMES_WEIGHT * _spread(clip.times, [Span(min(stated), max(stated))], [1.0])
    # A reference such as "on the left at 4.2 s" means nothing without that frame.
    for time in times_in(" ".join(mention.reference for mention in masked.mentions)):
        total[np.abs(clip.times - time).argmin()] = total.max()
    return total / max(1.0, float(total.max()))


def _stretched(cosines: np.ndarray) -> np.ndarray:
    return (cosines - cosines.min()) / max(float(np.ptp(cosines)), _PICTURE_RANGE)


def _within_shots(values: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    """Each value halfway to its shot's best, as a thing that one frame shows well is there through the shot."""
    shots = np.cumsum([0, *((embeddings[1:] * embeddings[:-1]).sum(1) < _SAME_SHOT)])
    return (values + np.array([values[shots == shot].max() for shot in shots])) / 2


def _spread(times: np.ndarray, spans: Sequence[Timed], strengths: Sequence[float]) -> np.ndarray:
    """Each span's strength over its frames, fading on either side."""
    curve = np.zeros(len(times))
    fade = max(_SHORTEST_FADE_SECONDS, _FADE_FRAMES * float(np.ptp(times)) / len(times))
    for span, strength in zip(spans, strengths, strict=True):
        if strength > 0:
            outside = np.maximum(0, np.maximum(span.start - times, times - span.end))
            curve = np.maximum(curve, strength * np.exp(-outside / fade))
    return curve


def _evidence_match(item: Evidence, named: set[str], labels: set[str]) -> float:
    if named and identity(item) not in (*named, None):
        return 0.0
    if labels_of(item) & labels:
        return 1.0
    return _NAMED_PERSON_MATCH if item.cue == Cue.PRESENCE and named else 0.0
