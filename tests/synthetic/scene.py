"""A made-up conversation, as perception would report it: three shots and three voices, a minute into its source.

Two people talk in a wide shot. Then comes a close-up of each, the second under a voice from off screen.
In the odd-numbered clips only the first speaks, as the questions that have twins ask about a lone speaker.
"""

import random

from gift.schemas.types import Evidence, Share, Span, Track, Word
from gift.transforms.elements import Perceived, Transcript, Utterance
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


def transcript(number, lines=LINES):
    turns = _TURNS[:2] if number % 2 else _TURNS
    texts = random.Random(number).sample(lines, min(len(lines), len(turns)))
    said = [
        Utterance(START + start, START + end, text, speaker, 0.9, len(text.split()))
        for (start, end, speaker), text in zip(turns, texts, strict=False)
    ]
    words = [word for line in said for word in _words(line)]
    return Transcript("synthetic", "en", words, said, [Span(line.start, line.end) for line in said])


def perceived(number, lines, frame_times):
    evidence = merge_evidence(_evidence(number, lines), [], SPAN)
    tracks = []
    for face in (item for item in evidence if item.cue == "presence"):
        times = [time for time in frame_times if face.holds(time)]
        tracks.append(Track(face.person, times, [face.box] * len(times), [], []))
    return Perceived(evidence, tracks)


def _words(line):
    step = line.seconds / line.word_count
    for at, text in enumerate(line.text.split()):
        yield Word(round(line.start + step * at, 3), round(line.start + step * (at + 1), 3), text, line.speaker)


def _item(start, end, modality, cue, label, **fields):
    return Evidence(START + start, START + end, modality=modality, cue=cue, label=label, origin="synthetic", **fields)


def _emotion(draw, start, end, modality, label, **fields):
    sure = round(draw.uniform(0.7, 0.99), 3)
    runner_up = draw.choice([other for other in EMOTIONS if other != label])
    shares = [Share(label, sure), Share(runner_up, round(1 - sure, 3))]
    return _item(start, end, modality, "emotion", label, confidence=sure, distribution=shares, **fields)


def _face(track, place, left):
    return {"person": f"person {track}", "place": place, "box": [left, 0.2, round(left + 0.3, 1), 0.7]}


def _evidence(number, lines):
    draw = random.Random(number)
    first_side, second_side = draw.sample([("the person on the left", 0.1), ("the person on the right", 0.6)], 2)
    talker, listener = _face(1, *first_side), _face(2, *second_side)
    shown, reaction = draw.choice(EMOTIONS), draw.choice(EMOTIONS[:4])
    reacts_at = round(draw.uniform(4.6, 5.6), 1)
    evidence = [
        _item(0, 9, "face", "presence", "visible", **talker),
        _item(0, 9, "face", "presence", "visible", **listener),
        _item(9, 10.5, "face", "presence", "visible", **_face(3, "the person on screen", 0.35)),
        _item(10.5, 12, "face", "presence", "visible", **_face(4, "the person on screen", 0.35)),
        _emotion(draw, 0, 9, "face", shown, **talker),
        _emotion(draw, 0, reacts_at, "face", "neutral", **listener),
        _emotion(draw, reacts_at, 7.5, "face", reaction, **listener),
        _item(0, 12, "scene", "setting", draw.choice(SETTINGS)),
        _item(0, 12, "scene", "action", "sitting at a table", confidence=0.6),
    ]
    if reaction == "happy":
        evidence.append(_item(reacts_at, 7.5, "face", "smile", "smiling", **listener))
    if number % 3 == 0:
        evidence.append(_item(6.8, 8, "sound", "event", draw.choice(["laughter", "applause"]), confidence=0.9))
    for line in lines:
        start, end = line.start - START, line.end - START
        face = {"speaker 1": talker, "speaker 2": listener}.get(line.speaker, {})
        voice = {"person": face.get("person"), "place": face.get("place"), "speaker": line.speaker}
        evidence.append(_item(start, end, "voice", "turn", "speaking", **voice))
        evidence.append(_emotion(draw, start, end, "voice", draw.choice([shown, "neutral"]), **voice))
        evidence.append(_item(start, end, "words", "line", "said", quote=line.text, speaker=line.speaker))
    return evidence
