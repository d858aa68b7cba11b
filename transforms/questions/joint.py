"""Questions whose answers need two or more modalities."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any

from gift.runtime.text import quoted, seconds
from gift.schemas.labels import valence
from gift.schemas.types import Evidence, Span
from gift.transforms.elements import Question
from gift.transforms.questions.facts import Facts
from gift.transforms.wording import phrases
from gift.transforms.wording.terms import NO_FACE, NO_SPEECH

NOT_SHOWN = "not shown"
# A question that a clip cannot answer is worded as one that it can, so that the wording does not give it away.
_DELIVERY = [
    "What does the speaker's face show as they say {quote}?",
    "With what expression is the line {quote} delivered?",
    "How does the speaker look while saying {quote}?",
]
_LISTENER = [
    "How does the listener react to {quote}?",
    "What does the listener's face show on hearing {quote}?",
    "How is the line {quote} received by whoever is listening?",
]
_SAID_WHEN = ["What is being said while {who} looks {label}?", "Which words go with the {label} look of {who}?"]


def heard(item: Evidence) -> str:
    """A line or a sound, as a noun phrase."""
    return f"the words {quoted(item.quote)}" if item.quote else f"the {item.label}"


def triggers(facts: Facts, expression: Evidence) -> list[Evidence]:
    """Lines and sounds under way, or just over, as an expression begins; the latest first."""
    sources = [*facts.lines, *(sound for sound in facts.sounds if sound.label != "music")]
    near = [item for item in sources if item.start + 0.2 <= expression.start <= item.end + 1.5]
    return sorted(near, key=lambda item: -item.start)


def onsets(facts: Facts) -> list[Evidence]:
    """Expressions that begin on a face already in view, rather than at a cut, and are not a repeat."""
    seen_from = {item.person: item.start for item in facts.of("face", "presence")}
    return [
        item
        for item in facts.expressions
        if item.label != "neutral"
        and item.seconds >= 0.5
        and item.start >= seen_from.get(item.person, item.start) + 0.6
        and not any(
            (e.person, e.label) == (item.person, item.label) and 0 <= item.start - e.end < 1.5
            for e in facts.expressions
        )
    ]


def changes(facts: Facts) -> Iterator[tuple[Evidence, Evidence]]:
    for person in dict.fromkeys(item.person for item in facts.expressions):
        own = [item for item in facts.expressions if item.person == person and item.seconds >= 0.5]
        yield from ((a, b) for a, b in itertools.pairwise(own) if a.label != b.label and b.start - a.end < 2.5)


def delivery(facts: Facts) -> Iterator[Question]:
    for line in facts.lines:
        wordings = [text.format(quote=quoted(line.quote or "")) for text in _DELIVERY]
        if line.person and (face := facts.only_expression(line, line.person)):
            inference = {
                1: "The look gives the words a warm tone.",
                0: "The face adds little to the words, so the line seems meant plainly.",
                -1: "The look gives the words an edge that they may not have in writing.",
            }.get(valence(face.label), "The look marks the line as something out of the ordinary.")  # type: ignore[arg-type]
            cited = [line, face, *facts.cues_of(face)]
            answer = f"They look {face.label}."
            yield _ask(facts, "delivery", wordings, cited, answer, inference, label=face.label, target=line)
        elif absent := _absence(facts, NO_FACE):
            answer, inference = "The clip does not show the speaker's face.", "How they look cannot be told."
            yield _ask(facts, "delivery", wordings, [line, *absent], answer, inference, label=NOT_SHOWN)


def listener(facts: Facts) -> Iterator[Question]:
    for line in (line for line in facts.lines if line.person):
        wordings = [text.format(quote=quoted(line.quote or "")) for text in _LISTENER]
        after = Span(line.start, min(line.end + 1, facts.span.end))
        faces = facts.of("face", "presence")
        others = [face for face in faces if face.person != line.person and face.overlap(line) > 0]
        if len(others) == 1 and (face := facts.only_expression(after, others[0].person)):
            moved = face in onsets(facts) and face.start > line.start
            inference = (
                "The timing suggests a response to the line, though it does not prove one."
                if moved
                else "The look does not begin with the line, so the line may not be its cause."
            )
            answer = f"{phrases.sentence(f'{face.place} looks {face.label}')}"
            cited = [line, face, *facts.cues_of(face)]
            yield _ask(facts, "listener", wordings, cited, answer, inference, label=face.label, target=face)
        elif len(faces) == 1 and line is facts.lines[-1] and facts.random("listener").random() < 0.35:
            answer, inference = "The clip does not show a listener's face.", "Any reaction happens out of view."
            yield _ask(facts, "listener", wordings, [line, *faces], answer, inference, label=NOT_SHOWN)


def sound_reaction(facts: Facts) -> Iterator[Question]:
    for sound in (
        s for s in facts.sounds if s.label != "music" and [x.label for x in facts.sounds].count(s.label) == 1
    ):
        for person in facts.during(sound, "face", "presence"):
            if face := facts.only_expression(sound, person.person):
                wordings = [f"How does {face.place} look during {heard(sound)}?"]
                wordings += [f"What does {face.place} show when there is {sound.label}?"]
                inference = "The two happen together, which suggests a link but does not prove one."
                cited = [sound, face, *facts.cues_of(face)]
                answer = f"They look {face.label}."
                yield _ask(facts, "sound_reaction", wordings, cited, answer, inference, label=face.label, target=sound)


def said_when(facts: Facts) -> Iterator[Question]:
    counts = Counter((item.place, item.label) for item in facts.expressions)
    for face in facts.expressions:
        if face.label == "neutral" or counts[face.place, face.label] > 1 or face.seconds < 0.5:
            continue
        wordings = [text.format(who=face.place, label=face.label) for text in _SAID_WHEN]
        turns = [turn for turn in facts.of("voice", "turn") if turn.overlap(face) > 0.1]
        lines = [line for line in facts.lines if line.overlap(face) > 0.1]
        if len(lines) == len(turns) == 1 and lines[0].overlap(face) >= max(0.5 * face.seconds, 0.25 * lines[0].seconds):
            answer, inference = phrases.sentence(heard(lines[0])), "The look and the words belong to the same moment."
            yield _ask(facts, "said_when", wordings, [face, *lines], answer, inference, target=face)
        elif absent := _absence(facts, NO_SPEECH):
            answer, inference = "Nothing is heard being said.", "The clip gives no words to explain the look."
            yield _ask(facts, "said_when", wordings, [face, *absent], answer, inference, label=NOT_SHOWN, target=face)


def change(facts: Facts) -> Iterator[Question]:
    for before, after in changes(facts):
        if near := triggers(facts, after):
            wordings = [
                f"How does the expression of {after.place} change around {heard(near[0])}?",
                f"What shift is there in the face of {after.place} at {heard(near[0])}, and when?",
            ]
            answer = f"It goes from {before.label} to {after.label}, at about {seconds(after.start)}."
            inference = "The change comes with what is heard, so the two may be linked."
            cited = [before, after, *facts.cues_of(after), near[0]]
            label, target = f"{before.label} to {after.label}", Span(before.end - 0.5, after.start + 1)
            yield _ask(facts, "change", wordings, cited, answer, inference, label=label, target=target)


def agreement(facts: Facts) -> Iterator[Question]:
    for line in facts.lines:
        face = facts.only_expression(line, line.person) if line.person else None
        channels = {
            "words": next(iter(facts.during(line, "words", "sentiment", share=0.9)), None),
            "voice": next(iter(facts.during(line, "voice", "emotion", share=0.9)), None),
            "face": face,
        }
        known = {name: item for name, item in channels.items() if item and valence(item.label) is not None}
        # That nothing shows in any way is seldom worth asking.
        flat = all(item.label == "neutral" for item in known.values())
        if len(known) < 2 or (flat and facts.random("agreement").random() < 0.6):
            continue
        names, quote = phrases.listed([f"the {name}" for name in known]), quoted(line.quote or "")
        wordings = [
            f"Do {names} agree when {quote} is said?",
            f"At the line {quote}, do {names} convey the same thing?",
        ]
        values = {valence(item.label) for item in known.values()}
        if len(values) == 1:
            label, answer, inference = (
                "agree",
                "Yes, they agree.",
                "They point one way, so the line can be taken as given.",
            )
        elif 0 in values and len(values) == 2:
            label, answer = "partly", "Only partly."
            inference = "Feeling shows in one way and is held back in another, so neither alone tells the whole story."
        else:
            label, answer, inference = "conflict", "No, they conflict.", "The words alone may mislead here."
        yield _ask(facts, "agreement", wordings, [line, *known.values()], answer, inference, label=label, target=line)


def contrast(facts: Facts) -> Iterator[Question]:
    for one, other in itertools.combinations(facts.expressions, 2):
        both = Span(max(one.start, other.start), min(one.end, other.end))
        if one.place == other.place or one.label == other.label or both.seconds < 0.7:
            continue
        for item in [x for x in (*facts.lines, *facts.sounds) if x.overlap(both) >= 0.5 * x.seconds][:1]:
            wordings = [f"How do {one.place} and {other.place} differ during {heard(item)}?"]
            answer = phrases.sentence(f"{one.place} looks {one.label}; {other.place} looks {other.label}")
            inference = "They may be taking the same moment differently."
            yield _ask(facts, "contrast", wordings, [one, other, item], answer, inference, target=both)


def leading(facts: Facts) -> Iterator[Question]:
    """Who talks, where two faces share the picture and the lips settle it."""
    turns, faces = facts.of("voice", "turn"), facts.of("face", "presence")
    total = sum(turn.seconds for turn in turns)
    steady = [face for face in faces if face.place and face.seconds >= 0.7 * facts.span.seconds]
    for face in steady if len(steady) > 1 else ():
        own = sorted((turn for turn in turns if turn.person == face.person), key=lambda turn: -turn.seconds)
        if total >= 1 and sum(turn.seconds for turn in own) >= 0.7 * total:
            text = "Of the people in view, who does most of the talking?"
            inference = "They hold the floor here, and whoever else is in view yields it."
            answer, cited = phrases.sentence(face.place or ""), [*own[:2], *steady[:3]]
            yield _ask(
                facts, "leading", [text], cited, answer, inference, label=face.place, twin_key=text, target=own[0]
            )
    by_speaker = Counter(
        {name: sum(t.seconds for t in turns if t.speaker == name) for name in {t.speaker for t in turns}}
    )
    if facts.several_speakers and total >= 8 and by_speaker[None] < 0.2 * total:
        name, talked = by_speaker.most_common(1)[0]
        lines = [line for line in facts.lines if line.speaker == name]
        other = next((turn for turn in turns if turn.speaker not in (name, None)), None)
        if talked >= 0.65 * total and lines and other and not lines[0].place:
            longest = max(lines, key=lambda line: line.seconds)
            wordings = ["Which speaker leads the conversation?", "Who holds the floor for most of this exchange?"]
            answer = phrases.sentence(f"the one who says {quoted(longest.quote or '')}")
            inference = "They take most of the speaking time, so the other mostly yields."
            yield _ask(facts, "leading", wordings, [longest, other], answer, inference, target=longest)


def emphasis(facts: Facts) -> Iterator[Question]:
    for line in facts.lines:
        if cues := facts.during(line, "voice", "pitch", "loudness", "pace", share=0.9):
            quote = quoted(line.quote or "")
            wordings = [
                f"How does the speaker's delivery of {quote} differ from their other lines?",
                f"What does the speaker do with their voice on {quote}?",
            ]
            answer = f"It is {phrases.listed([phrases.PROSODY[cue.label] for cue in cues])}."
            raised = {cue.label for cue in cues} & {"higher", "louder"}
            inference = (
                "They may be stressing this line." if raised else "The change sets this line apart from the rest."
            )
            yield _ask(facts, "emphasis", wordings, [line, *cues], answer, inference, label=cues[0].label, target=line)


def why(facts: Facts) -> Iterator[Question]:
    for face in onsets(facts):
        wordings = [
            f"Why might {face.place} look {face.label} at {seconds(face.start)}?",
            f"What could explain the {face.label} look of {face.place} at {seconds(face.start)}?",
        ]
        if near := triggers(facts, face):
            own = near[0].person == face.person
            # A line that was tied to no face may be this person's own, so only another's line is responded to.
            responds = not own and bool(near[0].person or not near[0].quote)
            cause = f"be a response to {heard(near[0])}" if responds else f"go with {heard(near[0])}"
            answer = phrases.sentence(f"it may {cause}")
            inference = "The timing fits, but the clip cannot prove the cause."
            target = Span(near[0].start, face.start + 1)
            yield _ask(facts, "why", wordings, [face, *facts.cues_of(face), near[0]], answer, inference, target=target)
        elif absent := _absence(facts, NO_SPEECH):
            answer, inference = "The clip does not say why.", "With no words to go on, any reason would be a guess."
            yield _ask(facts, "why", wordings, [face, *absent], answer, inference, label=NOT_SHOWN, target=face)


def overall_manner(facts: Facts) -> Iterator[Question]:
    """Questions with no word of their own clip in them, so that another clip can be their twin."""
    turns = facts.of("voice", "turn")
    total = sum(turn.seconds for turn in turns)
    if total < 1 or facts.several_speakers:
        return
    longest = max(turns, key=lambda turn: turn.seconds)
    shown = [(turn, facts.only_expression(turn, turn.person)) for turn in turns if turn.person]
    faces = [(turn, face) for turn, face in shown if face]
    labels = {face.label for face in facts.expressions if face.person in {turn.person for turn in turns}}
    if len(labels) == 1 and sum(turn.seconds for turn, _ in faces) >= 0.6 * total:
        turn, face = max(faces, key=lambda pair: pair[0].seconds)
        text, answer = "What expression does the speaker keep while talking?", f"They look {face.label}."
        inference = "The lips move with the voice, so this face is the speaker's."
        fields: dict[str, Any] = {"label": face.label, "twin_key": text, "target": turn}
        yield _ask(facts, "manner", [text], [turn, face, *facts.cues_of(face)], answer, inference, **fields)
    elif absent := _absence(facts, NO_FACE):
        text, answer = "What expression does the speaker keep while talking?", "The clip does not show it."
        inference = "The voice comes from out of view, or from someone too far away to read."
        yield _ask(facts, "manner", [text], [longest, *absent], answer, inference, label=NOT_SHOWN, twin_key=text)


def _absence(facts: Facts, label: str) -> list[Evidence]:
    return [item for item in facts.of("scene", "absence") if item.label == label]


def _ask(
    facts: Facts, task: str, wordings: list[str], cited: list[Evidence], answer: str, inference: str, **fields: Any
) -> Question:
    return facts.question("joint", task, wordings, cited, answer=answer, inference=inference, **fields)


ASKERS = [
    delivery,
    listener,
    sound_reaction,
    said_when,
    change,
    agreement,
    contrast,
    leading,
    emphasis,
    why,
    overall_manner,
]
