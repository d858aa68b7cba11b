"""The transcribe stage."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from gift.runtime.errors import SetupError
from gift.schemas.types import Span, Timed, Word
from gift.transforms.clip import ClipView
from gift.transforms.elements import SUBTITLES, Transcript
from gift.transforms.engine.backends import ONNX_INT8
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.networks.catalogue import revision
from gift.transforms.networks.voice_activity import speech_spans
from gift.transforms.networks.whisper import Whisper
from gift.transforms.settings import TranscribeSettings
from gift.transforms.transcribe.captions import choose_track, language_code, subtitle_marks, subtitle_words
from gift.transforms.transcribe.recognise import Speech, recognise
from gift.transforms.transcribe.utterances import as_utterance, group_utterances
from gift.transforms.transcribe.windows import pack_windows, window_sound

_SURE_OF_LANGUAGE = 0.7


class _WordSettings(NamedTuple):
    """The section without its diarisation settings, so that changing those does not run Whisper again."""

    model: str
    language: str | None
    subtitles: bool


def transcribe_clips(clips: Sequence[ClipView], whisper: Whisper, settings: _WordSettings) -> list[Transcript]:
    speech = {clip: Speech(clip.samples, speech_spans(clip.samples)) for clip in clips}
    transcripts = {clip: _from_subtitles(clip, speech[clip], whisper, settings) for clip in clips}
    unheard = [clip for clip in clips if transcripts[clip] is None]
    recognised = recognise(whisper, [speech[clip] for clip in unheard], settings.language)
    for clip, (words, language) in zip(unheard, recognised, strict=True):
        ref = clip.ref
        words = [replace(word, start=word.start + ref.start, end=word.end + ref.start) for word in words]
        transcripts[clip] = _transcript(ref, revision(settings.model), words, language, speech[clip].spans)
    return [transcript for transcript in transcripts.values() if transcript]


def _from_subtitles(clip: ClipView, speech: Speech, whisper: Whisper, settings: _WordSettings) -> Transcript | None:
    tracks = clip.subtitles if settings.subtitles else []
    language = settings.language
    if tracks and speech.spans and not language:
        language = _spoken_language(whisper, speech)
    if (track := choose_track(tracks, language)) is None:
        return None
    language = language or language_code(track.language)
    transcript = _transcript(clip.ref, SUBTITLES, subtitle_words(track, clip.ref), language, speech.spans)
    return replace(transcript, marks=subtitle_marks(track, clip.ref))


def _transcript(ref: Timed, origin: str, words: list[Word], language: str | None, speech: list[Span]) -> Transcript:
    groups = group_utterances([_ending_by(word, ref.end) for word in words])
    return Transcript(
        origin=origin,
        language=language if words else None,
        words=[word for group in groups for word in group],
        utterances=[as_utterance(group) for group in groups],
        speech=[Span(span.start + ref.start, span.end + ref.start) for span in speech],
    )


class Transcribe(Stage):
    name = "transcribe"
    needs = ("audio", "captions", "sidecars")
    backend = ONNX_INT8
    memory = Memory(models=0.6, batch=0.6)
    batch_size = 8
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

    def run_batch(self, clips: Sequence[ClipView], models: Whisper) -> list[Transcript]:
        return transcribe_clips(clips, models, self.settings)


def _spoken_language(whisper: Whisper, speech: Speech) -> str | None:
    first_window = window_sound(speech.samples, pack_windows(*speech)[0])
    ((language, probability),) = whisper.spoken_languages(whisper.encode([first_window]))
    return language if probability > _SURE_OF_LANGUAGE else None


def _ending_by(word: Word, end: float) -> Word:
    return replace(word, start=round(min(word.start, end), 3), end=round(min(word.end, end), 3))
