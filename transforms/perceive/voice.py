"""Voice evidence: turns, who speaks, how a line departs from the speaker's norm, and vocal emotion."""

import functools
from collections.abc import Iterator

from gift.schemas.types import Evidence, Share, Span
from gift.transforms.clip import ClipView
from gift.transforms.elements import Perceived, Utterance
from gift.transforms.engine.backends import TORCH
from gift.transforms.engine.stage import Memory
from gift.transforms.perceive.classifiers import Classifier, classifier_revisions
from gift.transforms.perceive.perceiver import MEASURED, PerceiverStage
from gift.transforms.perceive.prosody import Prosody, departures, measure_prosody
from gift.transforms.settings import VoiceSettings

_SHORTEST = 1.0
_LONG_PAUSE = 1.0
_SURE_WHEN_UNFAMILIAR = 0.8


class Voice(PerceiverStage):
    name = "voice"
    backend = TORCH
    memory = Memory(models=0.6, batch=0.2)
    settings: VoiceSettings

    def __init__(self, settings: VoiceSettings, *, with_faces: bool) -> None:
        super().__init__(settings)
        self.needs = ("audio", "transcribe", "faces") if with_faces else ("audio", "transcribe")

    def revisions(self) -> dict[str, str]:
        return classifier_revisions("vocal emotion", self.settings.model)

    def load(self) -> Classifier:
        return Classifier(self.settings.model, "voice", self.settings.threshold)

    def applies_to(self, clip: ClipView) -> bool:
        return bool(_spoken_lines(clip))

    def perceive(self, clip: ClipView, models: Classifier) -> Iterator[Evidence]:
        from gift.transforms.perceive.lip_sync import loudness_curve, speaking_face

        lines = _spoken_lines(clip)
        faces = clip.result("faces", Perceived) if "faces" in self.needs else Perceived([])
        places = {item.person: item.place for item in faces.evidence}
        loudness = loudness_curve(clip.samples)
        prosody = {
            line: measure_prosody(clip.sound_of(line), line.text, line.word_count)
            for line in lines
            if line.seconds >= _SHORTEST
        }
        for previous, line in zip([None, *lines], lines, strict=False):
            same_voice = [other for other in lines if other is line or (line.speaker and other.speaker == line.speaker)]
            person = speaking_face(line, same_voice, faces.mouths, loudness, clip.ref.start)
            item = functools.partial(
                Evidence, modality="voice", speaker=line.speaker, person=person, place=places.get(person)
            )
            yield item(line.start, line.end, cue="turn", label="speaking", origin=MEASURED)
            if previous and line.speaker and previous.speaker == line.speaker and _stands_out(previous, line, clip):
                yield item(previous.end, line.start, cue="pause", label="long pause", origin=MEASURED)
            if line not in prosody:
                continue
            others: list[Prosody] = [prosody[other] for other in same_voice if other is not line and other in prosody]
            changes = dict(departures(prosody[line], others))
            for cue, label in changes.items():
                if cue != "pace" or clip.transcript.origin != "subtitles":  # Subtitles' word times are estimates.
                    yield item(line.start, line.end, cue=cue, label=label, origin=MEASURED)
            if clip.transcript.language not in self.settings.languages:
                continue
            shares, familiar = models.read(clip.sound_of(line))
            if shares[0].probability >= models.threshold and (
                familiar or (len(others) >= 2 and is_borne_out(shares[0], set(changes.values())))
            ):
                claim = {"label": shares[0].label, "confidence": shares[0].probability, "distribution": shares}
                yield item(line.start, line.end, cue="emotion", origin=models.origin, **claim)  # type: ignore[arg-type]


def is_borne_out(reading: Share, changes: set[str]) -> bool:
    """On speech unlike its training data a head mistakes a speaker's ordinary manner for emotion, and is sure of it.

    There it is believed only where the line departs from that speaker's own norm as the emotion would make it.
    """
    expected = {"quieter", "lower", "slower"} if reading.label == "sad" else {"higher", "louder"}
    fits = not changes if reading.label == "neutral" else len(changes & expected) >= 2
    return fits and reading.probability >= _SURE_WHEN_UNFAMILIAR


def _spoken_lines(clip: ClipView) -> list[Utterance]:
    """Subtitles can run over silence or music, so a line counts only where a voice was detected."""
    speech = clip.transcript.speech
    return [
        line
        for line in clip.transcript.utterances
        if line.seconds > 0.1 and sum(max(0, line.overlap(span)) for span in speech) >= 0.5 * line.seconds
    ]


def _stands_out(previous: Utterance, line: Utterance, clip: ClipView) -> bool:
    """A silence of a second or more, and twice this speaker's usual gap between lines."""
    lines = clip.transcript.utterances
    pairs = zip(lines, lines[1:], strict=False)
    usual = sorted(b.start - a.end for a, b in pairs if a.speaker == b.speaker == line.speaker and b is not line)
    gap = Span(previous.end, line.start)
    silent = all(gap.overlap(span) < 0.25 for span in clip.transcript.speech)
    samples = clip.sound_of(gap)
    silent = silent and samples.size > 0 and samples.std() < 0.25 * clip.sound_of(line).std()
    return silent and bool(usual) and max(_LONG_PAUSE, 2 * usual[len(usual) // 2]) <= gap.seconds <= 6
