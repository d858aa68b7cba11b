"""Applies a source's corrections to its clips, in order."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from gift.schemas.corrections import Correction
from gift.schemas.types import AppliedCorrection, Evidence, Person, Turn
from gift.transforms.behaviour.addressees import with_addressee
from gift.transforms.corrections import people, speech
from gift.transforms.corrections.anchors import person_at, turn_at
from gift.transforms.corrections.clip_scene import ClipScene, new_person
from gift.transforms.corrections.evidence import with_evidence_corrected
from gift.transforms.corrections.references import reworded, with_people_anew
from gift.transforms.people.dialogue import with_relations
from gift.transforms.perceive.evidence_ids import with_id
from gift.transforms.perceive.merge import in_order

T = TypeVar("T", Evidence, Person, Turn)


def corrected(clips: Sequence[ClipScene], corrections: Sequence[Correction]) -> list[ClipScene]:
    """A clip lists those that changed it. One that finds nothing to change is listed by none."""
    for correction in corrections:
        changed = _changed(clips, correction)
        clips = [old if new == old else _settled(old, new, correction) for old, new in zip(clips, changed, strict=True)]
    return list(clips)


def applied_in(clips: Sequence[ClipScene]) -> set[str]:
    return {correction.id for clip in clips for correction in clip.corrections}


def _changed(clips: Sequence[ClipScene], correction: Correction) -> Sequence[ClipScene]:
    person = person_at(clips, correction.person)
    if correction.person and person is None:
        return clips
    match correction.action, person:
        case "merge", str(kept):
            gone = person_at(clips, correction.other)
            return people.merged(clips, kept, gone) if gone and gone != kept else clips
        case "split", str(whole):
            return people.split(clips, whole, correction.other)
        case "not a person", str(nobody):
            return people.without_person(clips, nobody)
        case "reword", str(named):
            return [reworded(clip, named, correction.text) if _reaches(correction, clip) else clip for clip in clips]
        case "speaker" | "words", _:
            return _with_turn_corrected(clips, correction, person)
    return [with_evidence_corrected(clip, correction) for clip in clips]


def _reaches(correction: Correction, clip: ClipScene) -> bool:
    span = correction.span
    return span is None or span == clip.span or span.overlap(clip.span) > 0


def _with_turn_corrected(clips: Sequence[ClipScene], correction: Correction, person: str | None) -> Sequence[ClipScene]:
    found = turn_at(clips, correction.item) if correction.item else None
    if found is None:
        return clips
    home, turn = found
    if correction.action == "words":
        return clips if turn.text == correction.text else speech.with_words(clips, home, turn, correction.text)
    owner = None if correction.is_unsure else person or new_person(clips)
    if owner == turn.person:
        return clips
    voice = speech.voice_for(clips, owner) if owner else None
    return [speech.given_to(clip, [own for own in clip.turns if own.id == turn.id], owner, voice) for clip in clips]


def _settled(before: ClipScene, after: ClipScene, correction: Correction) -> ClipScene:
    """All that follows from the change: who is there, how turns meet, ids, and the mark of a person's hand."""
    after = replace(after, corrections=[*after.corrections, AppliedCorrection(correction.id, correction.action)])
    if after.turns != before.turns:
        after = replace(after, turns=with_relations(after.turns))
    if (after.turns, after.tracks, after.words) != (before.turns, before.tracks, before.words):
        after = with_people_anew(before, after, _relinked(before, after))
    places = {person.id: person.sight_reference for person in after.people}
    evidence = [replace(item, place=places.get(item.person or "", item.place)) for item in after.evidence]
    evidence = [item if item in before.evidence else with_id(item, after.span) for item in evidence]
    turns = [with_addressee(replace(turn, addresses=None), evidence) for turn in after.turns]
    renamed = {person.id for person in after.people if person not in before.people}

    def marked(item: T, earlier: Sequence[T], *, by_its_people: bool = False) -> T:
        is_changed = by_its_people or item not in earlier
        return replace(item, corrections=[*(item.corrections or ()), correction.id]) if is_changed else item

    evidence = [marked(e, before.evidence, by_its_people=bool(renamed & {e.person, e.toward})) for e in evidence]
    return replace(
        after,
        people=[marked(person, before.people) for person in after.people],
        turns=[marked(turn, before.turns) for turn in turns],
        evidence=in_order(evidence),
    )


def _relinked(before: ClipScene, after: ClipScene) -> set[str]:
    def sightings(clip: ClipScene) -> set[tuple[str, tuple[float, ...]]]:
        return {(track.person, tuple(track.times)) for track in clip.tracks}

    return {person for person, _ in sightings(before) ^ sightings(after)}
