"""One source's clips against its truth. Scores are counts, so that those of many scenes add up."""

import bisect
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate
from scipy.optimize import linear_sum_assignment

from benchmarks.people.claims import Claims
from benchmarks.people.truth import UNSURE, Sighting, Truth
from gift.schemas.types import Clip, Track, Word

_LEAST_SECONDS_IN_VIEW = 1.0
_BOX_SECONDS = 0.3  # Tracks store only a few boxes a second.
_BOX_MARGIN = 0.25  # Of a box's size: a sighting is read off a picture, and is not exact.
_WORD_SECONDS = 0.25  # How far a word's middle may lie outside the labelled speech.
_COLLAR = 0.25  # pyannote centres it on each boundary.


class Score(Struct):
    counted_scenes: int = 0
    right_counts: int = 0
    people_in_view: int = 0
    ids_in_view: int = 0

    sightings: int = 0
    found_sightings: int = 0
    stray_sightings: int = 0  # Under an id that is mostly someone else.
    found_people: int = 0
    ids_of_found_people: int = 0
    merged_people: int = 0

    right_words: int = 0
    wrong_words: int = 0
    unowned_words: int = 0
    unsighted_words: int = 0  # The wrong words that went to a face which matches no sighting.

    speech_seconds: float = 0.0
    missed_seconds: float = 0.0
    false_seconds: float = 0.0
    confused_seconds: float = 0.0

    def __add__(self, other: "Score") -> "Score":
        return Score(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))


def score(truth: Truth, clips: Sequence[Clip]) -> Score:
    claims = Claims(clips)
    sighted = sightings_by_id(truth, claims.tracks)
    return (
        _count(truth, claims)
        + _identities(truth, sighted)
        + _words(truth, claims, sighted)
        + _diarisation(truth, claims)
    )


def _count(truth: Truth, claims: Claims) -> Score:
    if not truth.countable:
        return Score()
    real = sum(person.seconds_in_view >= _LEAST_SECONDS_IN_VIEW for person in truth.people.values())
    in_view = [Timeline([Segment(span.start, span.end) for span in spans]) for spans in claims.presence.values()]
    claimed = sum(timeline.duration() >= _LEAST_SECONDS_IN_VIEW for timeline in in_view)
    return Score(counted_scenes=1, right_counts=int(real == claimed), people_in_view=real, ids_in_view=claimed)


def sightings_by_id(truth: Truth, tracks: Sequence[Track]) -> dict[str, Counter[str]]:
    """For each id, how often it is each real person. At one time, a track is at most one sighting."""
    at_once = defaultdict(list)
    for sighting in truth.sightings:
        at_once[sighting.time].append(sighting)
    sighted: dict[str, Counter[str]] = defaultdict(Counter)
    for time, sightings in at_once.items():
        boxes = [(track.person, box) for track in tracks if (box := _box_at(track, time, truth.cuts))]
        pairs = [
            (_distance(sighting, box), sighting, at) for sighting in sightings for at, (_, box) in enumerate(boxes)
        ]
        taken: set[Sighting | int] = set()
        for distance, sighting, at in sorted(pairs):
            if distance < math.inf and not taken & {sighting, at}:
                taken |= {sighting, at}
                sighted[boxes[at][0]][sighting.person] += 1
    return dict(sighted)


def _box_at(track: Track, time: float, cuts: Sequence[float]) -> list[float] | None:
    """A box from beyond a cut may be another person's, in the same place."""
    shot = bisect.bisect(cuts, time)
    near = [
        (abs(own - time), box)
        for own, box in zip(track.times, track.boxes, strict=True)
        if abs(own - time) <= _BOX_SECONDS and bisect.bisect(cuts, own) == shot
    ]
    return min(near)[1] if near else None


def _distance(sighting: Sighting, box: Sequence[float]) -> float:
    left, top, right, bottom = box
    across, down = abs(sighting.x - (left + right) / 2), abs(sighting.y - (top + bottom) / 2)
    reach = 0.5 + _BOX_MARGIN
    is_inside = across <= reach * (right - left) and down <= reach * (bottom - top)
    return math.hypot(across, down) if is_inside else math.inf


def _identities(truth: Truth, sighted: dict[str, Counter[str]]) -> Score:
    tallies = sighted.values()
    return Score(
        sightings=len(truth.sightings),
        found_sightings=sum(tally.total() for tally in tallies),
        stray_sightings=sum(tally.total() - max(tally.values()) for tally in tallies),
        found_people=len({person for tally in tallies for person in tally}),
        ids_of_found_people=sum(map(len, tallies)),
        merged_people=len({person for tally in tallies if len(tally) > 1 for person in tally}),
    )


def _words(truth: Truth, claims: Claims, sighted: dict[str, Counter[str]]) -> Score:
    said = [(word.person, sayers) for word in claims.words if (sayers := real_sayers(truth, word))]
    faces = claims.with_faces()
    real = {name: tally.most_common(1)[0][0] for name, tally in sighted.items()}
    real |= _match_voices([(name, sayers) for name, sayers in said if name and name not in faces], truth.never_seen())
    wrong = [name for name, sayers in said if name and real.get(name) not in sayers]
    unowned = sum(name is None for name, _ in said)
    return Score(
        right_words=len(said) - len(wrong) - unowned,
        wrong_words=len(wrong),
        unowned_words=unowned,
        unsighted_words=sum(name in faces and name not in sighted for name in wrong),
    )


def real_sayers(truth: Truth, word: Word) -> set[str]:
    """Whoever speaks at the word's middle, or else nearest to it. Empty if the word is not scored."""
    middle = (word.start + word.end) / 2
    gaps = [(max(start - middle, middle - end, 0), person) for start, end, person in truth.speech]
    least = min((gap for gap, _ in gaps), default=math.inf)
    sayers = {person for gap, person in gaps if gap == least and gap <= _WORD_SECONDS}
    return set() if UNSURE in sayers else sayers


def _match_voices(said: Sequence[tuple[str, set[str]]], never_seen: set[str]) -> dict[str, str]:
    """The one-to-one match of faceless ids to people never seen that gets the most words right."""
    names, people = sorted({name for name, _ in said}), sorted(never_seen)
    words = np.zeros((len(names), len(people)))
    for name, sayers in said:
        words[names.index(name)] += [person in sayers for person in people]
    rows, columns = linear_sum_assignment(words, maximize=True)
    return {names[row]: people[column] for row, column in zip(rows, columns, strict=True)}


def _diarisation(truth: Truth, claims: Claims) -> Score:
    real = _annotation(speech for speech in truth.speech if speech.person != UNSURE)
    if not real or not truth.speech_is_timed:
        return Score()
    claimed = _annotation((turn.start, turn.end, turn.person or turn.speaker or UNSURE) for turn in claims.turns)
    unsure = [(start, end) for start, end, person in truth.speech if person == UNSURE]
    unscored = Timeline([Segment(start, end) for start, end in (*unsure, *truth.pauses)])
    whole = real.get_timeline().extent() | claimed.get_timeline().extent()
    metric = DiarizationErrorRate(collar=_COLLAR, skip_overlap=False)
    seconds = metric(real, claimed, uem=unscored.gaps(whole), detailed=True)
    return Score(
        speech_seconds=seconds["total"],
        missed_seconds=seconds["missed detection"],
        false_seconds=seconds["false alarm"],
        confused_seconds=seconds["confusion"],
    )


def _annotation(turns: Iterable[tuple[float, float, str]]) -> Annotation:
    annotation = Annotation()
    for number, (start, end, name) in enumerate(turns):
        annotation[Segment(start, end), number] = name
    return annotation.support()  # A turn that two clips hold counts once.
