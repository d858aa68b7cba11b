"""A span that only an annotation names takes its people from the source's own clips, and has no say in them."""

from collections import Counter
from collections.abc import Mapping

from gift.transforms.elements import Scene
from gift.transforms.people.clip_scene import clip_scene
from gift.transforms.people.faces import Face
from gift.transforms.people.observed import Observed
from gift.transforms.people.places import holds_centre
from gift.transforms.people.source_scene import SourceScene, with_words


def scene_of_span(clip: Observed, source: SourceScene) -> Scene:
    nearby = {face: person for face, person in source.person_of_face.items() if face.span.overlap(clip.span) > 0}
    people = {face: person for face in clip.faces if (person := _person_there(face, nearby))}
    speech = [piece for own in source.speech for piece in own if piece.span.overlap(clip.span) > 0]
    return clip_scene(clip, people, with_words(speech, clip.transcript.words)[1], source.turns)


def _person_there(face: Face, known: Mapping[Face, str]) -> str | None:
    votes: Counter[str] = Counter()
    for time, box in zip(face.look.track.times, face.look.track.boxes, strict=True):
        for other, person in known.items():
            if other.span.holds(time) and holds_centre(other.box_at(time), box):
                votes[person] += 1
    return max(votes, key=votes.__getitem__, default=None)
