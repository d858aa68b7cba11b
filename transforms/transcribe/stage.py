"""The transcribe stage."""

from typing import NamedTuple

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
from gift.transforms.transcribe.utterances import as_utterance, group_utterances
from gift.transforms.transcribe.windows import pack_windows, window_sound

_SURE_OF_LANGUAGE = 0.7


class _WordSettings(NamedTuple):
    """The section without its diarisation settings, so that changing those does not run Whisper again."""

    model: str
    language: str | None
    subtitles: bool


def transcribe_clip(clip: ClipView, whisper: Whisper, settings: _WordSettings) -> Transcript:
    ref, speech = clip.ref, speech_spans(clip.samples)
    tracks = clip.subtitles if settings.subtitles else []
    language = settings.language
    if tracks and speech and not language:
        language = _spoken_language(whisper, clip.samples, speech)
    if track := choose_track(tracks, language):
        origin, words = SUBTITLES, subtitle_words(track, ref)
        language = language or language_code(track.language)
    else:
        origin = revision(settings.model)
        words, language = recognise(whisper, clip.samples, speech, settings.language)
        words = [replace(word, start=word.start + ref.start, end=word.end + ref.start) for word in words]
    groups = group_utterances([_ending_by(word, ref.end) for word in words])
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
    settings: _WordSettings

    def __init__(self, settings: TranscribeSettings) -> None:
        super().__init__(_WordSettings(settings.model, settings.language, settings.subtitles))

    def revisions(self) -> dict[str, str]:
        return {"speech": revision(self.settings.model)}

    def load(self) -> Whisper:
        whisper, language = Whisper(self.settings.model), self.settings.language
        if language and language not in whisper.languages:
            raise SetupError(f"transcribe.language is {language!r}; write a code such as en, zh or fr.")
        return whisper

    def without_models(self, clip: ClipView) -> Transcript | None:
        return None if clip.samples.any() or clip.subtitles else Transcript(origin="none")

    def run(self, clip: ClipView, models: Whisper) -> Transcript:
        return transcribe_clip(clip, models, self.settings)


def _spoken_language(whisper: Whisper, samples: np.ndarray, speech: list[Span]) -> str | None:
    first_window = window_sound(samples, pack_windows(samples, speech)[0])
    language, probability = whisper.language(whisper.encode(first_window))
    return language if probability > _SURE_OF_LANGUAGE else None


def _ending_by(word: Word, end: float) -> Word:
    return replace(word, start=round(min(word.start, end), 3), end=round(min(word.end, end), 3))
