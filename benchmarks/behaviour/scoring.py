"""Claims against the labelled strips. A claim outside every strip is not scored."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from benchmarks.behaviour.truth import UNSURE, Act, Event, Look, Strip, Truth
from benchmarks.people.claims import with_source_wide_ids
from gift.schemas.labels import FaceLabel
from gift.schemas.types import Clip, Evidence, Span, Timed, Track, Turn
from gift.transforms.people.places import centre

LOOK, ADDRESS = "look", "addresses"
ACTS: dict[str, Act] = {
    FaceLabel.NODDING: "nod",
    FaceLabel.SHAKING_HEAD: "head shake",
    FaceLabel.SMILING: "smile",
    FaceLabel.LAUGHING: "laugh",
    FaceLabel.BROWS_RAISED: "brow raise",
    FaceLabel.TURNING_TO: "turn toward",
    FaceLabel.TURNING_FROM: "turn away",
}
_SAME_FACE = 1.0  # Face widths between a strip's centre and a track's.
# Seconds.
_SLACK = 0.2  # Two or three frames, either side of a label.
_LEAST_OVERLAP = 0.08  # A frame.
_BESIDE = 0.5  # Of a track's time, in a strip's.
_LEAST_SHARE = 0.5


@dataclass
class Tally:
    right: int = 0
    wrong: int = 0
    doubtful: int = 0
    found: int = 0
    missed: int = 0
    onset_errors: list[float] = field(default_factory=list)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(**{name: value + getattr(other, name) for name, value in vars(self).items()})


def score(truth: Truth, clips: Sequence[Clip]) -> dict[str, Tally]:
    """Each cue's tally for one video."""
    clips = [with_source_wide_ids(clip) for clip in clips]
    tracks = [track for clip in clips for track in clip.tracks]
    evidence = [item for clip in clips for item in clip.evidence]
    turns = [turn for clip in clips for turn in clip.turns or [] if turn.person]
    shown = [(strip, tracks_on(strip, tracks)) for strip in truth.strips]
    letters = _letters(shown)
    tallies: dict[str, Tally] = defaultdict(Tally)
    for strip, seen in shown:
        own = [item for item in evidence if _is_in(item, strip) and _is_on(item, seen)]
        for label, act in ACTS.items():
            tallies[act] += _acts(strip, act, [item for item in own if item.label == label], letters)
        tallies[LOOK] += _looks(strip, [item for item in own if item.label == FaceLabel.LOOKING_AT], letters)
    for turn in turns:
        looks = [look for strip, seen in shown if _is_on(turn, seen) for look in strip.looks]
        tallies[ADDRESS] += _address(turn, looks, letters)
    return tallies


def tracks_on(strip: Strip, tracks: Sequence[Track]) -> list[Track]:
    """The track that is nearest the strip's face midway, if any is near, and those that show it only at other times."""
    midway, at_midway, at_other_times = (strip.start + strip.end) / 2, {}, []
    for track in tracks:
        if _span(track).overlap(Span(strip.start, strip.end)) < _BESIDE / 2:
            continue
        nearest = int(np.abs(np.array(track.times) - midway).argmin())
        box = track.boxes[nearest]
        across, down = np.subtract(centre(box), strip.face) / (box[2] - box[0], box[3] - box[1])
        if (distance := float(np.hypot(across, down))) >= _SAME_FACE:
            continue
        if abs(track.times[nearest] - midway) > _BESIDE:
            at_other_times.append(track)
        else:
            at_midway[distance] = track
    return [at_midway[min(at_midway)], *at_other_times] if at_midway else at_other_times


def _span(track: Track) -> Span:
    return Span(track.times[0], track.times[-1])


def _is_on(claim: Evidence | Turn, tracks: Sequence[Track]) -> bool:
    return any(track.person == claim.person and _span(track).overlap(claim) > -_SLACK for track in tracks)


def _letters(shown: Sequence[tuple[Strip, list[Track]]]) -> dict[str | None, str]:
    """The labelled person whom each id shows for longest."""
    seconds: dict[str, Counter] = defaultdict(Counter)
    for strip, tracks in shown:
        for track in tracks:
            seconds[track.person][strip.person] += _span(track).overlap(Span(strip.start, strip.end))
    return {name: own.most_common(1)[0][0] for name, own in seconds.items()}


def _is_in(claim: Timed, strip: Strip) -> bool:
    whole = Span(strip.start, strip.end)
    return claim.overlap(whole) >= _LEAST_SHARE * min(claim.seconds, whole.seconds)


def _shared(span: Timed, labels: Sequence[Event | Look]) -> float:
    return sum(max(0.0, span.overlap(Span(label.start, label.end))) for label in labels)


def _acts(strip: Strip, act: Act, claims: Sequence[Evidence], letters: dict[str | None, str]) -> Tally:
    """A claim stands if half of it lies on labels of its act. It is right if it also meets a sure one."""
    events = [event for event in strip.events if event.act == act]
    if act == "smile":  # A laugh may be labelled without its smile.
        events += [event._replace(is_sure=False) for event in strip.events if event.act == "laugh"]
    tally, met = Tally(), set()
    for claim in claims:
        moments = np.linspace(max(claim.start, strip.start), min(claim.end, strip.end), 50)
        on_labels = np.mean([any(Span(e.start, e.end).holds(time, _SLACK) for e in events) for time in moments])
        sure = [event for event in events if event.is_sure and _shared(claim, [event]) >= _LEAST_OVERLAP]
        if on_labels < _LEAST_SHARE or (claim.toward and _is_about_another(claim, strip, letters)):
            tally.wrong += 1
        elif sure:
            tally.right += 1
            met |= set(sure)
            tally.onset_errors.append(min(abs(claim.start - event.start) for event in events))
        else:
            tally.doubtful += 1
    tally.found, tally.missed = len(met), sum(event.is_sure for event in events) - len(met)
    return tally


def _is_about_another(turn: Evidence, strip: Strip, letters: dict[str | None, str]) -> bool:
    """Whether the look that ends a turn toward, or begins a turn away, is labelled as at somebody else."""
    time = turn.end + _SLACK if turn.label == FaceLabel.TURNING_TO else turn.start - _SLACK
    seen = {look.at for look in strip.looks if Span(look.start, look.end).holds(time, _SLACK)}
    return bool(seen) and not seen & {UNSURE, letters.get(turn.toward)}


def _judged(span: Timed, target: str | None, looks: Sequence[Look]) -> Tally:
    """Right if most of its time with a sure label is at that person. With none, or a sliver, it is doubtful."""
    known = _shared(span, [look for look in looks if look.at != UNSURE])
    if known < min(_BESIDE, _LEAST_SHARE * span.seconds):
        return Tally(doubtful=1)
    is_right = _shared(span, [look for look in looks if look.at == target]) > _LEAST_SHARE * known
    return Tally(right=1) if is_right else Tally(wrong=1)


def _looks(strip: Strip, claims: Sequence[Evidence], letters: dict[str | None, str]) -> Tally:
    """A look at a person is found if claims of that person cover half of it."""
    tally = sum((_judged(claim, letters.get(claim.toward), strip.looks) for claim in claims), Tally())
    for look in strip.looks:
        if look.is_at_a_person:
            covered = sum(_shared(claim, [look]) for claim in claims if letters.get(claim.toward) == look.at)
            tally += Tally(found=1) if covered >= _LEAST_SHARE * (look.end - look.start) else Tally(missed=1)
    return tally


def _address(turn: Turn, looks: Sequence[Look], letters: dict[str | None, str]) -> Tally:
    """The turns are gift's own. One is there to be found if its speaker looks at one person for most of it."""
    tally = _judged(turn, letters.get(turn.addresses), looks) if turn.addresses and _shared(turn, looks) else Tally()
    for person in {look.at for look in looks if look.is_at_a_person}:
        if _shared(turn, [look for look in looks if look.at == person]) > _LEAST_SHARE * turn.seconds:
            tally += Tally(found=1) if letters.get(turn.addresses) == person else Tally(missed=1)
    return tally
