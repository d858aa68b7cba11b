"""The transcribe stage."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from gift.runtime.errors import SetupError
from gift.schemas.types import Span, Word
from gift.transforms.clip import ClipView
from gift.transforms.elements import SUBTITLES, Transcript
from gift.transforms.engine.backends import ONNX_INT8
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.networks.catalogue import revision
from gift.transforms.networks.voice_activity import speech_spans
from gift.transforms.networks.whisper import Whisper
from gift.transforms.settings import TranscribeSettings
from gift.transforms.transcribe.captions import choose_track, language_code, subtitle_marks, subtitle_words
from gift.transforms.transcribe.recognise import recognise
from gift.transforms.transcribe.speakers import name_speakers
from gift.transforms.transcribe.utterances import as_utterance, group_utterances
from gift.transforms.transcribe.windows import pack_windows, window_sound

if TYPE_CHECKING:
    from gift.transforms.networks.speaker_encoder import SpeakerEncoder

_SURE_OF_LANGUAGE = 0.7


class SpeechModels:
    def __init__(self, settings: TranscribeSettings) -> None:
        self._settings = settings
        self.whisper = Whisper(settings.model)
        if settings.language and settings.language not in self.whisper.languages:
            raise SetupError(f"transcribe.language is {settings.language!r}; write a code such as en, zh or fr.")

    @cached_property
    def speaker_encoder(self) -> "SpeakerEncoder":
        from gift.transforms.networks.speaker_encoder import SpeakerEncoder

        return SpeakerEncoder(self._settings.speaker_model)


def transcribe_clip(clip: ClipView, models: SpeechModels, settings: TranscribeSettings) -> Transcript:
    ref, speech = clip.ref, speech_spans(clip.samples)
    tracks = clip.subtitles if settings.subtitles else []
    language = settings.language
    if tracks and speech and not language:
        language = _spoken_language(models.whisper, clip.samples, speech)
    if track := choose_track(tracks, language):
        origin, words = SUBTITLES, subtitle_words(track, ref)
        language = language or language_code(track.language)
    else:
        origin = revision(settings.model)
        words, language = recognise(models.whisper, clip.samples, speech, settings.language)
        words = [replace(word, start=word.start + ref.start, end=word.end + ref.start) for word in words]
    groups = group_utterances([_ending_by(word, ref.end) for word in words])
    if speech:
        groups = _with_speakers(groups, clip, models, settings)
    return Transcript(
        origin=origin,
        language=language if words else None,
        words=[word for group in groups for word in group],
        utterances=[as_utterance(group) for group in groups],
        speech=[Span(span.start + ref.start, span.end + ref.start) for span in speech],
        marks=subtitle_marks(track, ref) if track else [],
    )


class Transcribe(Stage):
    name = "transcribe"
    needs = ("audio", "captions", "sidecars")
    backend = ONNX_INT8
    memory = Memory(models=0.8, batch=0.4)
    thread_safe = True
    settings: TranscribeSettings

    def revisions(self) -> dict[str, str]:
        return {"speech": revision(self.settings.model), "speakers": revision(self.settings.speaker_model)}

    def load(self) -> SpeechModels:
        return SpeechModels(self.settings)

    def without_models(self, clip: ClipView) -> Transcript | None:
        return None if clip.samples.any() or clip.subtitles else Transcript(origin="none")

    def run(self, clip: ClipView, models: SpeechModels) -> Transcript:
        return transcribe_clip(clip, models, self.settings)


def _spoken_language(whisper: Whisper, samples: np.ndarray, speech: list[Span]) -> str | None:
    first_window = window_sound(samples, pack_windows(samples, speech)[0])
    language, probability = whisper.language(whisper.encode(first_window))
    return language if probability > _SURE_OF_LANGUAGE else None


def _ending_by(word: Word, end: float) -> Word:
    return replace(word, start=round(min(word.start, end), 3), end=round(min(word.end, end), 3))


def _with_speakers(
    groups: list[list[Word]], clip: ClipView, models: SpeechModels, settings: TranscribeSettings
) -> list[list[Word]]:
    spans = [Span(group[0].start, group[-1].end) for group in groups]
    names: list[str | None] = ["speaker 1"] * len(groups)
    if len(groups) > 1:
        vectors = np.stack([models.speaker_encoder(clip.sound_of(span)) for span in spans])
        names = name_speakers(vectors, np.array([span.seconds for span in spans]), settings.speaker_distance)
    return [[replace(word, speaker=name) for word in group] for group, name in zip(groups, names, strict=True)]
