"""Turns what a reviewer asks for, by the ids on their page, into a correction that outlives those ids."""

import uuid
from typing import Any

import msgspec

from gift.review.appending import now
from gift.review.corrected import Scenes
from gift.runtime.text import quoted, seconds, stretch
from gift.schemas.corrections import Correction, Mark
from gift.schemas.ids import source_of
from gift.schemas.types import Action, Person, Span
from gift.transforms.corrections.anchors import is_marked, person_marks, turn_anchor
from gift.transforms.corrections.clip_scene import ClipScene, track_span
from gift.transforms.corrections.evidence import LABELS, OF_PEOPLE_AND_TURNS
from gift.transforms.decisions.likeness import as_cited

NEW, UNSURE = "new", "unsure"  # Whom else a turn can be given to.
_SECONDS_TOGETHER = 0.5
_LONGEST_NAME = 120


class Asked(msgspec.Struct, forbid_unknown_fields=True):
    """`item` is the id of a turn or of a piece of evidence. With `preview`, nothing is saved."""

    clip_id: str
    action: Action
    person: str = ""
    other: str = ""
    tracks: list[Mark] = []
    item: str = ""
    text: str = ""
    span: Span | None = None
    everywhere: bool = False
    by: str | None = None
    preview: bool = False


def correction_for(asked: Asked, scenes: Scenes, reviewer: str) -> Correction:
    """It raises ValueError, with the reason, for one that cannot be."""
    asked = msgspec.structs.replace(asked, text=" ".join(asked.text.split()))
    clip, clips = scenes[asked.clip_id], list(scenes.values())
    if asked.action in ("speaker", "words"):
        fields = _of_a_turn(asked, clip, clips)
    elif asked.action in ("relabel", "retime", "remove"):
        fields = _of_evidence(asked, clip)
    else:
        fields = {"person": _marks(clips, asked.person)} | _of_a_person(asked, clip, clips)
    name, source_id = uuid.uuid4().hex[:12], source_of(asked.clip_id)
    return Correction(id=name, source_id=source_id, by=reviewer, time=now(), action=asked.action, **fields)


def _of_a_person(asked: Asked, clip: ClipScene, clips: list[ClipScene]) -> dict[str, Any]:
    name = _name(asked.person, clip, clips)
    if asked.action == "merge":
        if _are_seen_together(asked.person, asked.other, clips):
            raise ValueError(
                "These two are in view at the same time. If one is a mirror or a screen, it is not a person."
            )
        return {"other": _marks(clips, asked.other), "summary": f"{_name(asked.other, clip, clips)} is {name}"}
    if asked.action == "split":
        own = [track for each in clips for track in each.tracks if track.person == asked.person]
        leaving = [track for track in own if any(is_marked(track, mark) for mark in asked.tracks)]
        if not 0 < len(leaving) < len(own):
            raise ValueError("Tick the pictures that show someone else, and leave at least one.")
        times = ", ".join(seconds(mark.time) for mark in asked.tracks)
        return {"other": asked.tracks, "summary": f"the face at {times} is not {name}"}
    if asked.action == "reword":
        reached = clips if asked.everywhere else [clip]
        _check_reference(asked.text, [own for each in reached for own in each.people if own.id != asked.person])
        span = None if asked.everywhere else clip.span
        return {"text": asked.text, "span": span, "summary": f"{name} is called {quoted(asked.text)}"}
    return {"summary": f"{name} is not a person"}


def _of_a_turn(asked: Asked, clip: ClipScene, clips: list[ClipScene]) -> dict[str, Any]:
    turn = {own.id: own for own in clip.turns}[asked.item]
    fields, which = {"item": turn_anchor(turn)}, f"the turn at {seconds(turn.start)}"
    if asked.action == "words":
        return fields | {"text": asked.text, "summary": f"{which} says {quoted(asked.text)}"}
    if asked.person in (NEW, UNSURE):
        whose = "someone else's" if asked.person == NEW else "of an unsure speaker"
        return fields | {"is_unsure": asked.person == UNSURE, "summary": f"{which} is {whose}"}
    return fields | {
        "person": _marks(clips, asked.person),
        "summary": f"{which} is by {_name(asked.person, clip, clips)}",
    }


def _of_evidence(asked: Asked, clip: ClipScene) -> dict[str, Any]:
    item = {own.id: own for own in clip.evidence}[asked.item]
    if item.cue in OF_PEOPLE_AND_TURNS:
        raise ValueError("That is corrected through its person or its turn.")
    fields, which = {"item": as_cited(item)}, f"{item.modality}, {item.label}, at {seconds(item.start)}"
    if asked.action == "relabel":
        if not 0 < len(asked.text) <= _LONGEST_NAME or asked.text not in LABELS.get(item.cue, [asked.text]):
            raise ValueError(f"Choose one of its labels: {', '.join(LABELS.get(item.cue, ['any short text']))}.")
        return fields | {"text": asked.text, "summary": f"{which} is {quoted(asked.text)}"}
    if asked.action == "retime":
        span = asked.span
        if not (span and span.seconds > 0 and clip.span.holds(span.start, 0.05) and clip.span.holds(span.end, 0.05)):
            raise ValueError(
                f"Give a start and a later end, within {seconds(clip.span.start)} to {seconds(clip.span.end)}."
            )
        return fields | {"span": span, "summary": f"{which} runs {stretch(span.start, span.end)}"}
    return fields | {"summary": f"{which} is not there"}


def _marks(clips: list[ClipScene], person: str) -> list[Mark]:
    if not (marks := person_marks(clips, person)):
        raise ValueError("Choose a person who is seen or heard in this video.")
    return marks


def _name(person_id: str, clip: ClipScene, clips: list[ClipScene]) -> str:
    named = (own.reference for each in (clip, *clips) for own in each.people if own.id == person_id and own.reference)
    return next(named, person_id)


def _are_seen_together(one: str, other: str, clips: list[ClipScene]) -> bool:
    first, second = (
        [track_span(track) for clip in clips for track in clip.tracks if track.person == name and track.times]
        for name in (one, other)
    )
    return one != other and any(span.overlap(later) > _SECONDS_TOGETHER for span in first for later in second)


def _check_reference(text: str, others: list[Person]) -> None:
    if not 0 < len(text) <= _LONGEST_NAME:
        raise ValueError(
            f"Give up to {_LONGEST_NAME} characters that pick this person out, such as: the person in red."
        )
    taken = {
        (own or "").lower()
        for other in others
        for own in (other.reference, other.sight_reference, other.voice_reference)
    }
    if text.lower() in taken:
        raise ValueError("Those words already pick out someone else.")
