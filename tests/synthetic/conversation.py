"""Small scenes of three people, written out item by item."""

from msgspec.structs import replace

from gift.schemas.types import Evidence, Person, Share, Span, Track, Word
from gift.transforms.elements import Perceived
from gift.transforms.people.dialogue import Speech, turns_of
from gift.transforms.perceive.evidence_ids import with_id
from gift.transforms.questions.facts import Facts

CLIP = Span(0, 20)
PLACES = {name: f"the person in {name}" for name in ("red", "blue", "green")}
_LEFT_EDGES = {"red": 0.1, "blue": 0.7, "green": 0.4}
_CUES = {"smiling": "smile", "nodding": "nod", "laughing": "laugh", "brows raised": "brows"}


def item(start, end, modality, cue, label, person=None, **fields):
    fields |= {"person": person, "place": PLACES.get(person), "origin": "test"}
    if modality in ("voice", "words"):
        fields["speaker"] = person
    return with_id(Evidence(start, end, modality=modality, cue=cue, label=label, **fields), CLIP)


def seen(person, start=CLIP.start, end=CLIP.end):
    return item(start, end, "face", "presence", "visible", person)


def looks(person, start, end, label):
    return item(start, end, "face", "emotion", label, person)


def does(person, start, end, label, toward=None):
    return item(start, end, "face", _CUES.get(label, "gaze"), label, person, toward=toward)


def heard(start, end, label):
    return item(start, end, "sound", "event", label)


def says(person, start, end, quote="We leave at noon."):
    turn = item(start, end, "voice", "turn", "speaking", person)
    return turn, item(start, end, "words", "line", "said", person, quote=quote)


def scene_of(*evidence, unread=()):
    """Every face is read four times a second, but for those in `unread`."""
    evidence = sorted(evidence, key=lambda item: item.start)
    lines = [line for line in evidence if line.cue == "line"]
    speech = [Speech(Span(line.start, line.end), line.speaker, line.person, words_of(line)) for line in lines]
    names = dict.fromkeys(item.person for item in evidence if item.person)
    people = [Person(name, PLACES.get(name), None, name in PLACES, PLACES.get(name)) for name in names]
    tracks = [_track(face, evidence) for face in evidence if face.cue == "presence"]
    tracks = [
        replace(track, expression_times=[], expressions=[]) if track.person in unread else track for track in tracks
    ]
    return Perceived(evidence, tracks, people, turns_of(speech))


def facts_of(*evidence, cuts=(), clip_id="clip", **options):
    scene = scene_of(*evidence, **options)
    words = [word for line in scene.evidence if line.cue == "line" for word in words_of(line)]
    return Facts(clip_id, "video", CLIP, scene, cuts, words)


def words_of(line):
    texts = line.quote.split()
    edges = [line.start + line.seconds * at / len(texts) for at in range(len(texts))] + [line.end]
    return [Word(edges[at], edges[at + 1], text, line.speaker, person=line.person) for at, text in enumerate(texts)]


def _track(face, evidence):
    times = [face.start + quarter / 4 for quarter in range(int(4 * face.seconds) + 1)]
    smiles = [item for item in evidence if item.person == face.person and item.cue in ("smile", "laugh")]
    read = [[Share("happy" if any(smile.holds(time) for smile in smiles) else "neutral", 1.0)] for time in times]
    left = _LEFT_EDGES[face.person]
    return Track(face.person, times, [[left, 0.2, left + 0.2, 0.5]] * len(times), times, read)
