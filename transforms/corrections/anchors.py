"""Says where a person, a turn or a piece of evidence is, and finds it there again after a rebuild."""

from collections import Counter
from collections.abc import Sequence

from gift.schemas.corrections import Mark
from gift.schemas.cues import Cue
from gift.schemas.reviews import Cited
from gift.schemas.types import Evidence, Track, Turn
from gift.transforms.corrections.clip_scene import ClipScene, track_span
from gift.transforms.decisions.likeness import as_cited, item_likeness, time_likeness
from gift.transforms.people.faces import box_at
from gift.transforms.people.places import holds_centre

_MOST_MARKS = 8
_SAME_TURN = 0.4


def track_mark(track: Track) -> Mark:
    middle = len(track.times) // 2
    return Mark(track.times[middle], track.boxes[middle])


def is_marked(track: Track, mark: Mark) -> bool:
    is_there = bool(mark.box and track.times) and track_span(track).holds(mark.time)
    return is_there and holds_centre(box_at(track, mark.time), mark.box)


def person_marks(clips: Sequence[ClipScene], person: str) -> list[Mark]:
    """Their longest tracks, or their longest turns if they are never seen."""
    tracks = [track for clip in clips for track in clip.tracks if track.person == person and track.times]
    if tracks:
        return [track_mark(track) for track in sorted(tracks, key=lambda track: -len(track.times))[:_MOST_MARKS]]
    turns = [turn for clip in clips for turn in clip.turns if turn.person == person]
    turns.sort(key=lambda turn: (bool(turn.overlaps), -turn.seconds))
    return [Mark(round((turn.start + turn.end) / 2, 3)) for turn in turns[:_MOST_MARKS]]


def person_at(clips: Sequence[ClipScene], marks: Sequence[Mark]) -> str | None:
    votes: Counter[str] = Counter()
    for mark in marks:
        near = [clip for clip in clips if clip.span.holds(mark.time)]
        if mark.box:
            votes.update(sorted({track.person for clip in near for track in clip.tracks if is_marked(track, mark)}))
        elif heard := [turn for clip in near for turn in clip.turns if turn.holds(mark.time)]:
            votes.update(filter(None, [min(heard, key=lambda turn: abs(turn.start + turn.end - 2 * mark.time)).person]))
    return max(votes, key=votes.__getitem__, default=None)


def turn_anchor(turn: Turn) -> Cited:
    return Cited(turn.start, turn.end, modality="voice", cue=Cue.TURN, label=turn.role, quote=turn.text)


def turn_at(clips: Sequence[ClipScene], anchor: Cited) -> tuple[ClipScene, Turn] | None:
    found = [(clip, turn) for clip in clips for turn in clip.turns if time_likeness(turn, anchor) >= _SAME_TURN]
    return max(found, key=lambda pair: (time_likeness(pair[1], anchor), pair[1].text == anchor.quote), default=None)


def evidence_at(clip: ClipScene, anchor: Cited) -> Evidence | None:
    """One with another label is another finding, which nobody has judged."""
    found = [item for item in clip.evidence if item.label == anchor.label and item_likeness(as_cited(item), anchor)]
    return max(found, key=lambda item: item_likeness(as_cited(item), anchor), default=None)
