"""A made-up conversation, as perception would report it: three shots and three voices, a minute into its source.

Two people talk in a wide shot. Then comes a close-up of each, the second under a narrator who is never seen.
In the odd-numbered clips only the first speaks, as the questions that have twins ask about a lone speaker.
Those clips tell people apart by their clothes, and the others by a place at a moment or by a line.
"""

import random

from msgspec.structs import replace

from gift.schemas.types import Evidence, Person, Share, Span, Track, Turn, Word
from gift.transforms.elements import Perceived, Scene, Transcript, Utterance
from gift.transforms.perceive.merge import merge_evidence

START = 61.5
SPAN = Span(START, START + 12)
CUTS = [START + 9, START + 10.5]
EMOTIONS = ["happy", "sad", "angry", "surprised", "neutral", "fearful", "disgusted"]
LINES = [
    "We leave at noon.",
    "Nobody told me about this.",
    "That was the last ticket.",
    "Put it on the table, please.",
    "Your sister called twice.",
    "The results came back today.",
    "I found the keys.",
    "It rained all week.",
]
SETTINGS = ["a kitchen", "a busy street", "an office", "a green park", "a wooden stage"]
_TURNS = [(0.5, 2.5, "speaker 1"), (4.0, 6.5, "speaker 1"), (7.6, 8.8, "speaker 2"), (10.6, 11.9, "speaker 3")]
_OWNERS = {"speaker 1": "person 1", "speaker 2": "person 2", "speaker 3": "person 3"}
_LEFT, _MIDDLE, _RIGHT = 0.1, 0.35, 0.6
_LONGEST_GAP_TO_A_REPLY = 1.5


def transcript(number, lines=LINES):
    turns = _TURNS[:2] if number % 2 else _TURNS
    texts = random.Random(number).sample(lines, min(len(lines), len(turns)))
    said = [
        Utterance(START + start, START + end, text, speaker, 0.9, len(text.split()))
        for (start, end, speaker), text in zip(turns, texts, strict=False)
    ]
    words = [word for line in said for word in _words(line)]
    return Transcript("synthetic", "en", words, said, [Span(line.start, line.end) for line in said])


def without_speakers(transcript):
    words = [replace(word, speaker=None, person=None) for word in transcript.words]
    return replace(transcript, words=words, utterances=[replace(line, speaker=None) for line in transcript.utterances])


def linked(transcript, perceived):
    faces = [Span(item.start, item.end) for item in perceived.evidence if item.cue == "presence"]
    return Scene(perceived.people, perceived.turns, transcript, {}, faces, [])


def perceived(number, lines, frame_times):
    evidence = merge_evidence(_evidence(number, lines), [], SPAN)
    tracks = []
    for face in (item for item in evidence if item.cue == "presence"):
        times = [time for time in frame_times if face.holds(time)]
        shown = [
            item for item in evidence if (item.modality, item.cue, item.person) == ("face", "emotion", face.person)
        ]
        moments = [face.start + quarter / 4 for quarter in range(int(4 * face.seconds))]
        read = {time: item.distribution for time in moments for item in shown if item.start <= time < item.end}
        tracks.append(Track(face.person, times, [face.box] * len(times), list(read), list(read.values())))
    return Perceived(evidence, tracks, people=_people(number, lines), turns=_turns(lines))


def _sides(number):
    """The talker's and the listener's, in the wide shot."""
    return random.Random(f"sides {number}").sample([_LEFT, _RIGHT], 2)


def _people(number, lines):
    if number % 2:
        by_sight = {_LEFT: "the person in the red top", _RIGHT: "the person with glasses"}
    else:
        by_sight = {_LEFT: "the person on the left at 63.0 s", _RIGHT: "the person on the right at 63.0 s"}
    sights = dict(zip(("person 1", "person 2"), map(by_sight.get, _sides(number)), strict=True))
    by_line = {_OWNERS[line.speaker]: f"the person who says “{line.text.rstrip('.')}”" for line in reversed(lines)}
    by_ear = by_line | {"person 1": "the speaker" if len(by_line) == 1 else "the person who speaks first"}
    references = sights if number % 2 else sights | by_line
    return [
        Person(name, references[name], by_ear.get(name), name in sights, sights.get(name))
        for name in sorted(references)
    ]


def _turns(lines):
    turns = []
    for number, line in enumerate(lines, 1):
        last = turns[-1] if turns else None
        gap = last and round(line.start - last.end, 3)
        replies = last and last.speaker != line.speaker and gap < _LONGEST_GAP_TO_A_REPLY
        fields = {"person": _OWNERS[line.speaker], "speaker": line.speaker, "text": line.text, "gap": gap}
        turns.append(Turn(line.start, line.end, id=f"turn {number}", replies_to=last.id if replies else None, **fields))
    return turns


def _words(line):
    step = line.seconds / line.word_count
    for at, text in enumerate(line.text.split()):
        start, end = round(line.start + step * at, 3), round(line.start + step * (at + 1), 3)
        yield Word(start, end, text, line.speaker, person=_OWNERS[line.speaker])


def _item(start, end, modality, cue, label, **fields):
    return Evidence(START + start, START + end, modality=modality, cue=cue, label=label, origin="synthetic", **fields)


def _emotion(draw, start, end, modality, label, **fields):
    sure = round(draw.uniform(0.7, 0.99), 3)
    runner_up = draw.choice([other for other in EMOTIONS if other != label])
    shares = [Share(label, sure), Share(runner_up, round(1 - sure, 3))]
    return _item(start, end, modality, "emotion", label, confidence=sure, distribution=shares, **fields)


def _evidence(number, lines):
    draw = random.Random(number)
    places = {person.id: person.sight_reference for person in _people(number, lines)}

    def face(person, left):
        return {"person": person, "place": places[person], "box": [left, 0.2, round(left + 0.3, 2), 0.7]}

    talker, listener = map(face, ("person 1", "person 2"), _sides(number))
    talker_close, listener_close = face("person 1", _MIDDLE), face("person 2", _MIDDLE)
    shown, reaction = draw.choice(EMOTIONS), draw.choice(EMOTIONS[:4])
    reacts_at = round(draw.uniform(4.6, 5.6), 1)
    evidence = [
        _item(0, 9, "face", "presence", "visible", **talker),
        _item(0, 9, "face", "presence", "visible", **listener),
        _item(9, 10.5, "face", "presence", "visible", **talker_close),
        _item(10.5, 12, "face", "presence", "visible", **listener_close),
        _emotion(draw, 0, 9, "face", shown, **talker),
        _emotion(draw, 0, reacts_at, "face", "neutral", **listener),
        _emotion(draw, reacts_at, 7.5, "face", reaction, **listener),
        _emotion(draw, 9, 10.5, "face", shown, **talker_close),
        _emotion(draw, 10.5, 12, "face", draw.choice(EMOTIONS[4:]), **listener_close),
        _item(0, 12, "scene", "setting", draw.choice(SETTINGS)),
        _item(0, 12, "scene", "action", "sitting at a table", confidence=0.6),
    ]
    if reaction == "happy":
        evidence.append(_item(reacts_at, 7.5, "face", "smile", "smiling", **listener))
    if number % 3 == 0:
        evidence.append(_item(6.8, 8, "sound", "event", draw.choice(["laughter", "applause"]), confidence=0.9))
    for line in lines:
        start, end = line.start - START, line.end - START
        person = _OWNERS[line.speaker]
        voice = {"person": person, "place": places[person], "speaker": line.speaker}
        evidence.append(_item(start, end, "voice", "turn", "speaking", **voice))
        evidence.append(_emotion(draw, start, end, "voice", draw.choice([shown, "neutral"]), **voice))
        evidence.append(_item(start, end, "words", "line", "said", quote=line.text, **voice))
    return evidence
