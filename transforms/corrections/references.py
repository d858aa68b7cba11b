"""Keeps a corrected clip's list of people, and the words that pick each out, true to it."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from gift.schemas.types import Person
from gift.transforms.corrections.clip_scene import ClipScene, track_span
from gift.transforms.people.clip_scene import clear_of_edges, moment_times, person_with_references
from gift.transforms.people.faces import box_at
from gift.transforms.people.sight_references import Moment, lasting_references, momentary_reference


def reworded(clip: ClipScene, person_id: str, text: str) -> ClipScene:
    """For someone in view it is how they look, and for anyone else how they are heard."""

    def own(person: Person) -> Person:
        sense = "sight_reference" if person.in_view else "voice_reference"
        return replace(person, reference=text, **{sense: text})

    return replace(clip, people=[own(person) if person.id == person_id else person for person in clip.people])


def with_people_anew(before: ClipScene, after: ClipScene, relinked: Collection[str]) -> ClipScene:
    """`relinked` are the people whose tracks changed. Those who are neither seen nor heard any more leave."""
    seen = {track.person for track in after.tracks}
    heard = {said.person for said in after.turns} | {word.person for word in after.words}
    named = {name for item in after.evidence for name in (item.person, item.toward)}
    known = {person.id: person for person in after.people}
    present = {name for name in (*seen, *heard, *named.intersection(known)) if name}
    is_new = present - {track.person for track in before.tracks} - {person.id for person in before.people}
    people = []
    for name in sorted(present & (set(known) | is_new), key=lambda name: (len(name), name)):
        old = known.get(name, Person(name, None))
        if _is_reworded(old, after) and name not in seen:
            people.append(old)
            continue
        by_sight = _by_sight(old, before, after) if name in relinked else old.sight_reference
        own = person_with_references(
            name, by_sight, after.turns, after.words, in_view=name in seen, has_faces=bool(seen)
        )
        people.append(replace(own, corrections=old.corrections))
    return replace(after, people=people)


def _is_reworded(person: Person, clip: ClipScene) -> bool:
    return any(own.action == "reword" and own.id in (person.corrections or ()) for own in clip.corrections)


def _by_sight(person: Person, before: ClipScene, after: ClipScene) -> str | None:
    """Clothes, a moment or a reviewer's words still hold for someone who only gained tracks. A place may not."""
    tracks = [[track.times for track in clip.tracks if track.person == person.id] for clip in (before, after)]
    has_only_gained = all(times in tracks[1] for times in tracks[0])
    lasting = _lasting(after)
    is_a_place = person.sight_reference == _lasting(before).get(person.id)
    if person.sight_reference and has_only_gained and (not is_a_place or not tracks[0]):
        return person.sight_reference
    clear = clear_of_edges(after.frame_times, [track_span(track) for track in after.tracks if track.times], after.span)
    return lasting.get(person.id) or momentary_reference(person.id, _moments(after, clear))


def _lasting(clip: ClipScene) -> dict[str, str]:
    moments = _moments(clip, moment_times(clip.span, clip.frame_times))
    return lasting_references({track.person: {} for track in clip.tracks}, moments, clip.shot_count)


def _moments(clip: ClipScene, times: Sequence[float]) -> list[Moment]:
    spans = [(track, track_span(track)) for track in clip.tracks if track.times]
    return [
        Moment(time, {track.person: box_at(track, time) for track, span in spans if span.start <= time < span.end})
        for time in times
    ]
