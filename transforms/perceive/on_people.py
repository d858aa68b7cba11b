"""Moves what was seen on face tracks onto the people whom the tracks show."""

from collections.abc import Sequence

from msgspec.structs import replace

from gift.schemas.cues import Cue
from gift.schemas.labels import SceneLabel
from gift.schemas.types import Evidence, Track
from gift.transforms.elements import Scene
from gift.transforms.perceive.perceiver import MEASURED


def on_people(evidence: Sequence[Evidence], faces: Sequence[Track], scene: Scene) -> list[Evidence]:
    """Evidence on a picture of a face, or on one of a crowd, goes."""
    nobody = _nobodys(faces, scene)
    references = {person.id: person.sight_reference for person in scene.people}
    placed = []
    for item in evidence:
        if item.person not in nobody:
            person = item.person and scene.person_of_track.get(item.person, item.person)
            placed.append(replace(item, person=person, place=references.get(person or "", item.place)))
    return placed


def tracks_of_people(tracks: Sequence[Track], faces: Sequence[Track], scene: Scene) -> list[Track]:
    nobody = _nobodys(faces, scene)
    kept = [track for track in tracks if track.person not in nobody]
    owners, confidences = scene.person_of_track, scene.link_confidences
    return [
        replace(track, person=owners.get(track.person, track.person), link_confidence=confidences.get(track.person))
        for track in kept
    ]


def crowd_evidence(scene: Scene) -> list[Evidence]:
    return [
        Evidence(span.start, span.end, modality="scene", cue=Cue.CROWD, label=SceneLabel.CROWD, origin=MEASURED)
        for span in scene.crowds
    ]


def _nobodys(faces: Sequence[Track], scene: Scene) -> set[str]:
    return {track.person for track in faces} - set(scene.person_of_track)
