"""The transcribe stage."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from gift.runtime.errors import SetupError
from gift.runtime.text import stretch
from gift.schemas.types import Failure, Span, Timed, Word
from gift.transforms.clip import ClipView
from gift.transforms.elements import SUBTITLES, ClipRef, Transcript
from gift.transforms.engine.backends import ONNX_INT8
from gift.transforms.engine.failures import reported
from gift.transforms.engine.notices import Notice, NoticeKind
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.engine.store import Store
from gift.transforms.networks.catalogue import revision
from gift.transforms.networks.whisper import Whisper
from gift.transforms.settings import TranscribeSettings
from gift.transforms.transcribe.captions import subtitle_marks, subtitle_words
from gift.transforms.transcribe.levelling import Speech, levelled_speech
from gift.transforms.transcribe.recognise import Recognised, recognise
from gift.transforms.transcribe.subtitle_choice import Choice, choose_subtitles
from gift.transforms.transcribe.utterances import as_utterance, group_utterances

T = TypeVar("T", bound=Timed)


class _Noticed(Struct):
    """As much of a Transcript as a rerun need decode."""

    notices: list[tuple[NoticeKind, str]] = []


class _WordSettings(NamedTuple):
    """The section without its diarisation settings, so that changing those does not run Whisper again."""

    model: str
    language: str | None
    subtitles: bool


def transcribe_clips(clips: Sequence[ClipView], whisper: Whisper, settings: _WordSettings) -> list[Transcript]:
    speech = {clip: levelled_speech(clip.samples) for clip in clips}
    choices = {clip: _chosen_subtitles(clip, speech[clip], whisper, settings) for clip in clips}
    unheard = [clip for clip in clips if choices[clip].track is None]
    recognised = dict(
        zip(unheard, recognise(whisper, [speech[clip] for clip in unheard], settings.language), strict=True)
    )
    transcripts = []
    for clip in clips:
        track, language, notices = choices[clip]
        if track:
            transcript = _transcript(clip.ref, SUBTITLES, subtitle_words(track, clip.ref), language, speech[clip].spans)
            transcript = replace(transcript, marks=subtitle_marks(track, clip.ref))
        else:
            transcript = _heard(clip.ref, revision(settings.model), recognised[clip], speech[clip].spans)
        transcripts.append(replace(transcript, notices=notices + transcript.notices))
    return transcripts


def transcript_notices(ref: ClipRef, store: Store) -> list[Failure]:
    """From the stored result, so that a build that has it cached says the same."""
    notices = store.get(ref.results[Transcribe.name].name, _Noticed).notices if ref.is_cut else []
    return [reported(Notice(ref.uri, Transcribe.name, text, kind)) for kind, text in notices]


def _chosen_subtitles(clip: ClipView, speech: Speech, whisper: Whisper, settings: _WordSettings) -> Choice:
    tracks = clip.subtitles if settings.subtitles else []
    return choose_subtitles(tracks, clip.ref, speech, whisper, settings.language) if tracks else Choice(None, None, [])


def _heard(ref: Timed, origin: str, recognised: Recognised, speech: list[Span]) -> Transcript:
    words = [_in_source(word, ref) for word in recognised.words]
    lost = [_in_source(span, ref) for span in recognised.wordless]
    named = ", ".join(stretch(span.start, span.end) for span in lost)
    return replace(
        _transcript(ref, origin, words, recognised.language, speech),
        other_languages=[(code, _in_source(span, ref)) for code, span in recognised.other_languages],
        notices=[("dropped", f"a voice is heard {named}, but its words were not made out")] if lost else [],
    )


def _in_source(own: T, ref: Timed) -> T:
    return replace(own, start=own.start + ref.start, end=own.end + ref.start)


def _transcript(ref: Timed, origin: str, words: list[Word], language: str | None, speech: list[Span]) -> Transcript:
    groups = group_utterances([_ending_by(word, ref.end) for word in words])
    return Transcript(
        origin=origin,
        language=language if words else None,
        words=[word for group in groups for word in group],
        utterances=[as_utterance(group) for group in groups],
        speech=[_in_source(span, ref) for span in speech],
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


def _ending_by(word: Word, end: float) -> Word:
    return replace(word, start=round(min(word.start, end), 3), end=round(min(word.end, end), 3))
