"""One clip's part of its source's scene, with references that hold within that clip."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from gift.runtime.text import join_words
from gift.schemas.types import Person, Timed, Turn, Word
from gift.transforms.elements import Scene, Utterance
from gift.transforms.people.clothes import Worn
from gift.transforms.people.faces import Face
from gift.transforms.people.observed import Observed
from gift.transforms.people.places import gallery_rows
from gift.transforms.people.sight_references import Moment, lasting_references, momentary_reference
from gift.transforms.people.voice_references import by_line, by_time, voice_reference
from gift.transforms.transcribe.utterances import as_utterance, group_utterances

_SECONDS_BETWEEN_MOMENTS = 0.25
_CLEAR_OF_AN_EDGE = 0.1  # Seconds, by which a time may be rounded in a reference.


def clip_scene(clip: Observed, person_of_face: Mapping[Face, str], words: list[Word], turns: Sequence[Turn]) -> Scene:
    shown = {face: person_of_face[face] for face in clip.faces if face in person_of_face}
    own_turns = [_within(turn, clip.span, words) for turn in turns if turn.overlap(clip.span) > 0]
    return Scene(
        people=_people(clip, shown, own_turns, words),
        turns=own_turns,
        transcript=replace(clip.transcript, words=words, utterances=_lines(words)),
        person_of_track={face.name: person for face, person in shown.items()},
        faces_in_view=[face.span for face in shown],
        crowds=clip.crowds,
    )


def _within(turn: Turn, clip: Timed, words: Sequence[Word]) -> Turn:
    if clip.start <= turn.start and turn.end <= clip.end:
        return turn
    said = [word.text for word in words if word.speaker == turn.speaker and word.overlap(turn) >= 0]
    return replace(turn, start=max(turn.start, clip.start), end=min(turn.end, clip.end), text=join_words(said))


def _lines(words: Sequence[Word]) -> list[Utterance]:
    runs = itertools.groupby(words, lambda word: (word.speaker, word.person))
    return [as_utterance(line) for _, run in runs for line in group_utterances(list(run))]


def _people(clip: Observed, shown: Mapping[Face, str], turns: Sequence[Turn], words: Sequence[Word]) -> list[Person]:
    glimpses = {face for face in clip.faces if face not in shown and face.look.is_alive} - clip.background
    faces = [face for face in clip.faces if face not in glimpses]
    times = moment_times(clip.span, clip.frame_times)
    lasting = lasting_references(_worn(shown), [_moment(time, faces, shown) for time in times], len(clip.shots))
    clear = clear_of_edges(clip.frame_times, [face.span for face in faces], clip.span)
    frames = [_moment(time, faces, shown) for time in clear]
    stored = {name for time in clip.frame_times for name in _moment(time, faces, shown).boxes}
    people = []
    heard = {item.person for item in (*turns, *words) if item.person}  # type: ignore[attr-defined]
    for name in sorted({*shown.values(), *heard}, key=lambda name: (len(name), name)):
        by_sight = (lasting.get(name) or momentary_reference(name, frames)) if name in stored else None
        in_view = name in shown.values()
        people.append(person_with_references(name, by_sight, turns, words, in_view=in_view, has_faces=bool(faces)))
    return people


def person_with_references(
    name: str, by_sight: str | None, turns: Sequence[Turn], words: Sequence[Word], *, in_view: bool, has_faces: bool
) -> Person:
    by_ear = voice_reference(name, turns, words)
    own_turns = [turn for turn in turns if turn.person == name]
    reference = (by_sight or by_line(name, words) or by_time(own_turns)) if has_faces else by_ear
    return Person(name, reference, voice_reference=by_ear, in_view=in_view, sight_reference=by_sight)


def moment_times(clip: Timed, frame_times: Sequence[float]) -> list[float]:
    return [*np.arange(clip.start, clip.end, _SECONDS_BETWEEN_MOMENTS).tolist(), *frame_times]


def _moment(time: float, faces: Sequence[Face], shown: Mapping[Face, str]) -> Moment:
    present = [face for face in faces if face.span.start <= time < face.span.end]
    people = {shown[face]: face.box_at(time) for face in present if face in shown}
    if gallery_rows(people):  # A photo in a caption is none of its windows.
        return Moment(time, people)
    return Moment(time, people | {face.name: face.box_at(time) for face in present if face not in shown})


def clear_of_edges(times: Sequence[float], tracks: Sequence[Timed], clip: Timed) -> list[float]:
    """The times at which no face is coming into view or leaving it."""
    edges = [edge for track in tracks for edge in (track.start, track.end) if clip.start < edge < clip.end]
    return [time for time in times if all(abs(time - edge) >= _CLEAR_OF_AN_EDGE for edge in edges)]


def _worn(shown: Mapping[Face, str]) -> dict[str, Worn]:
    """Each person's, over the tracks that show it, by how long and how large."""
    readings: dict[str, defaultdict[str, list[tuple[float, float]]]] = {
        name: defaultdict(list) for name in shown.values()
    }
    for face, name in shown.items():
        for description, probability in face.look.worn.items():
            readings[name][description].append((probability, face.span.seconds * face.look.face_pixels))
    return {name: {key: _weighted_mean(pairs) for key, pairs in own.items()} for name, own in readings.items()}


def _weighted_mean(pairs: Sequence[tuple[float, float]]) -> float:
    values, weights = zip(*pairs, strict=True)
    return float(np.average(values, weights=weights))
