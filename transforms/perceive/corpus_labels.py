"""A corpus's labels among the models' evidence."""

from collections.abc import Sequence

from msgspec.structs import replace

from gift.schemas.cues import Cue
from gift.schemas.types import Evidence, Modality, Timed
from gift.transforms.people.places import coordinates, holds_centre


def without_outranked(perceived: Sequence[Evidence], labels: Sequence[Evidence]) -> list[Evidence]:
    """A corpus's label outranks a model's: where one speaks of a cue, the model's claims on it are dropped."""
    outranked: set[tuple[Modality, str]] = {(label.modality, label.cue) for label in labels}
    # A label on a whole clip covers its face and voice, so the models may not contradict it through either.
    if ("scene", Cue.EMOTION) in outranked:
        outranked |= {("face", Cue.EMOTION), ("voice", Cue.EMOTION)}
    if ("sound", Cue.CAPTION) in outranked:
        outranked.add(("sound", Cue.EVENT))
    if any(label.modality == "words" and label.quote for label in labels):
        outranked |= {("words", Cue.LINE), ("words", Cue.SENTIMENT), ("words", Cue.EMOTION)}
    return [item for item in perceived if (item.modality, item.cue) not in outranked]


def placed_labels(labels: Sequence[Evidence], perceived: Sequence[Evidence], clip: Timed) -> list[Evidence]:
    """Each label over the whole clip, and on the face that it is about."""
    faces = [item for item in perceived if item.cue == Cue.PRESENCE]
    return [replace(_on_its_face(label, faces), start=clip.start, end=clip.end) for label in labels]


def _on_its_face(label: Evidence, faces: Sequence[Evidence]) -> Evidence:
    """A labelled face takes the name and place of the tracked face that it is, so that its cues can be cited."""
    same = [face for face in faces if not label.box or holds_centre(label.box, face.box)]
    if label.modality == "face" and len({face.person for face in same}) == 1:
        return replace(label, person=same[0].person, place=same[0].place)
    if label.box:
        return replace(label, place=f"the person {coordinates(label.box)}")
    return label
