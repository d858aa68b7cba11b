"""Joins the perceivers' evidence with a corpus's labels, and gives each item its id."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from gift.runtime.errors import InputError
from gift.runtime.hashing import digest
from gift.schemas.types import Evidence, Timed
from gift.transforms.clip import ClipView
from gift.transforms.elements import Perceived
from gift.transforms.engine.stage import Stage
from gift.transforms.perceive.perceiver import MEASURED
from gift.transforms.wording.terms import NO_FACE, NO_SPEECH


def merge_evidence(perceived: Sequence[Evidence], labelled: Sequence[Evidence], clip: Timed) -> list[Evidence]:
    """A corpus's label outranks a model's: where one speaks of a cue, the model's claims on it are dropped."""
    labels = [replace(label, start=clip.start, end=clip.end) for label in labelled]
    # A label on a whole clip covers its face and voice, so the models may not contradict it through either.
    outranked = {(label.modality, label.cue) for label in labels}
    outranked |= {(m, "emotion") for m in ("face", "voice") if ("scene", "emotion") in outranked}
    outranked |= {("sound", "event")} if ("sound", "caption") in outranked else set()
    if any(label.modality == "words" and label.quote for label in labels):
        outranked |= {("words", "line"), ("words", "sentiment"), ("words", "emotion")}
    labels = _placed(labels, perceived)
    kept = [e for e in perceived if (e.modality, e.cue) not in outranked and not _may_be_speech(e, perceived)]
    doubted = [e for e in perceived if e.label == "happy" and _may_be_speech(e, perceived)]
    kept = [
        e for e in kept if not (e.cue == "smile" and any(d.person == e.person and d.overlap(e) > 0 for d in doubted))
    ]
    turns = [item for item in kept if item.cue == "turn"]
    items = {item.id: item for item in _with_ids([*(_attributed(item, turns) for item in kept), *labels], clip)}
    return sorted(items.values(), key=lambda item: (item.start, item.modality, item.cue, item.id))


def _may_be_speech(item: Evidence, perceived: Sequence[Evidence]) -> bool:
    """Talking bares teeth and rounds lips. While someone may be talking, an expression must last, or show a smile."""
    if (item.modality, item.cue) != ("face", "emotion") or item.label == "neutral":
        return False

    def covered(cue: str, people: tuple[str | None, ...]) -> float:
        return sum(max(0, item.overlap(e)) for e in perceived if e.cue == cue and e.person in people)

    if covered("turn", (item.person, None)) <= 0.5 * item.seconds:
        return False
    return covered("smile", (item.person,)) < 0.35 * item.seconds if item.label == "happy" else item.seconds < 1.5


def _placed(labels: Sequence[Evidence], perceived: Sequence[Evidence]) -> list[Evidence]:
    """A labelled face takes the name and place of the tracked face that it is, so that its cues can be cited."""
    faces = [item for item in perceived if item.cue == "presence"]
    placed = []
    for label in labels:
        same = [face for face in faces if not label.box or _holds(label.box, face.box)]
        if label.modality == "face" and len(same) == 1:
            label = replace(label, person=same[0].person, place=same[0].place)
        elif label.box:
            across, down = (round(50 * (label.box[at] + label.box[at + 2])) for at in (0, 1))
            label = replace(label, place=f"the person {across}% across and {down}% down the picture")
        placed.append(label)
    return placed


def _holds(outer: Sequence[float], inner: Sequence[float]) -> bool:
    return all(outer[at] <= (inner[at] + inner[at + 2]) / 2 <= outer[at + 2] for at in (0, 1))


def _attributed(item: Evidence, turns: Sequence[Evidence]) -> Evidence:
    """Words belong to whoever the voice was tied to."""
    turn = next((turn for turn in turns if (turn.start, turn.end) == (item.start, item.end)), None)
    return replace(item, person=turn.person, place=turn.place) if turn and item.modality == "words" else item


def _with_ids(items: Sequence[Evidence], clip: Timed) -> Iterator[Evidence]:
    for item in items:
        start, end = (round(min(max(time, clip.start), clip.end), 3) for time in (item.start, item.end))
        if end < start:
            raise InputError(f"{item.origin} gave evidence that ends before it starts")
        # Confidences are left out, so that an id outlives a change in the last decimal.
        name = digest(start, end, item.cue, item.label, item.person, item.speaker, item.quote, item.origin, length=8)
        yield replace(item, id=f"{item.modality}-{name}", start=start, end=end)


class MergeEvidence(Stage):
    name = "perceive"

    def __init__(self, perceivers: Sequence[str]) -> None:
        super().__init__()
        self._perceivers = perceivers
        self.needs = ("labels", "transcribe", *perceivers)

    def run(self, clip: ClipView, models: None) -> Perceived:
        parts = [clip.result(name, Perceived) for name in self._perceivers]
        perceived = [item for part in parts for item in part.evidence]
        evidence = merge_evidence([*perceived, *self._absences(clip, perceived)], clip.labels, clip.ref)
        return Perceived(evidence, [track for part in parts for track in part.tracks])

    def _absences(self, clip: ClipView, perceived: Sequence[Evidence]) -> Iterator[Evidence]:
        """What a video was searched for and lacks, so that an answer can say so and cite it."""
        lacks = {
            NO_FACE: "faces" in self._perceivers and not any(item.cue == "presence" for item in perceived),
            NO_SPEECH: not (clip.transcript.words or clip.transcript.speech),
        }
        for label in lacks if clip.ref.media == "video" else ():
            if lacks[label]:
                yield Evidence(
                    clip.ref.start, clip.ref.end, modality="scene", cue="absence", label=label, origin=MEASURED
                )
