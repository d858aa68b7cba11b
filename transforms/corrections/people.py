"""Merges, splits and removes people."""

from collections.abc import Sequence

from msgspec.structs import replace

from gift.schemas.corrections import Mark
from gift.schemas.types import Evidence, Timed
from gift.transforms.corrections.anchors import is_marked
from gift.transforms.corrections.clip_scene import ClipScene, new_person, track_span
from gift.transforms.corrections.speech import given_to, voice_for

_MOSTLY = 0.5


def merged(clips: Sequence[ClipScene], kept: str, gone: str) -> list[ClipScene]:
    voice = voice_for(clips, kept)

    def renamed(person: str | None) -> str | None:
        return kept if person == gone else person

    def in_clip(clip: ClipScene) -> ClipScene:
        if all(person.id != gone for person in clip.people):
            return clip
        clip = given_to(clip, [turn for turn in clip.turns if turn.person == gone], kept, voice, is_same_voice=True)
        evidence = [replace(item, person=renamed(item.person), toward=renamed(item.toward)) for item in clip.evidence]
        both = [person for person in clip.people if person.id == kept]
        both += [replace(person, id=kept) for person in clip.people if person.id == gone]
        one = sorted(both, key=lambda person: not person.sight_reference)[:1]
        return replace(
            clip,
            people=[*(person for person in clip.people if person.id not in (kept, gone)), *one],
            tracks=[
                replace(own, person=kept, link_confidence=None) if own.person == gone else own for own in clip.tracks
            ],
            words=[replace(word, person=renamed(word.person)) for word in clip.words],
            evidence=[item for item in evidence if not item.person == item.toward == kept],
        )

    return [in_clip(clip) for clip in clips]


def split(clips: Sequence[ClipScene], person: str, marks: Sequence[Mark]) -> list[ClipScene]:
    """What the person said while those tracks were in view may be either's, so it becomes unsure."""
    new = new_person(clips)

    def in_clip(clip: ClipScene) -> ClipScene:
        leaving = [own for own in clip.tracks if own.person == person and any(is_marked(own, mark) for mark in marks)]
        spans = [track_span(track) for track in leaving]

        def is_within(timed: Timed) -> bool:
            shared = [span.overlap(timed) for span in spans if span.overlap(timed) >= 0]
            return bool(shared) and sum(shared) >= _MOSTLY * timed.seconds

        def moved(item: Evidence) -> Evidence:
            if item.modality == "face" and item.person == person and is_within(item):
                return replace(item, person=new)
            return replace(item, toward=new) if item.toward == person and is_within(item) else item

        clip = given_to(clip, [turn for turn in clip.turns if turn.person == person and is_within(turn)], None, None)
        tracks = [replace(own, person=new, link_confidence=None) if own in leaving else own for own in clip.tracks]
        return replace(clip, tracks=tracks, evidence=[moved(item) for item in clip.evidence])

    return [in_clip(clip) for clip in clips]


def without_person(clips: Sequence[ClipScene], person: str) -> list[ClipScene]:
    """The words were still said, by someone."""

    def in_clip(clip: ClipScene) -> ClipScene:
        clip = given_to(clip, [turn for turn in clip.turns if turn.person == person], None, None)
        return replace(
            clip,
            tracks=[track for track in clip.tracks if track.person != person],
            words=[replace(word, person=None) if word.person == person else word for word in clip.words],
            evidence=[item for item in clip.evidence if person not in (item.person, item.toward)],
        )

    return [in_clip(clip) for clip in clips]
