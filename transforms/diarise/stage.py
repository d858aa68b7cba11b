"""The diarise stage. It finds pieces of speech and how alike they sound; `people` decides whose they are."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gift.schemas.types import SAMPLE_RATE, Span, Timed
from gift.transforms.clip import ClipView
from gift.transforms.diarise.bands import band_levels
from gift.transforms.diarise.pieces import cut_at, speech_pieces
from gift.transforms.elements import Diarised, VoicePiece
from gift.transforms.engine.backends import Backend
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.networks.catalogue import revision

if TYPE_CHECKING:
    from gift.transforms.networks.speaker_encoder import SpeakerEncoder
    from gift.transforms.networks.speaker_segmentation import SpeakerSegmentation

_SHORTEST_EMBEDDED_SECONDS = 0.25


class DiarisationModels(NamedTuple):
    segmentation: str
    speakers: str


class _Loaded(NamedTuple):
    segment: "SpeakerSegmentation"
    embed: "SpeakerEncoder"


class Diarise(Stage):
    name = "diarise"
    needs = ("audio", "transcribe", "rttm", "is_cut")
    backend = Backend(("onnxruntime", "torch"), on_gpu="float32")
    memory = Memory(models=0.1, batch=0.2)
    thread_safe = True
    stays_on_cpu = True
    settings: DiarisationModels

    def revisions(self) -> dict[str, str]:
        return {
            "speaker segmentation": revision(self.settings.segmentation),
            "speakers": revision(self.settings.speakers),
        }

    def load(self) -> _Loaded:
        from gift.transforms.networks.speaker_encoder import SpeakerEncoder
        from gift.transforms.networks.speaker_segmentation import SpeakerSegmentation

        return _Loaded(SpeakerSegmentation(self.settings.segmentation), SpeakerEncoder(self.settings.speakers))

    def without_models(self, clip: ClipView) -> Diarised | None:
        """A span that only an annotation names takes its voices from the source's own clips."""
        if clip.is_cut and clip.given_turns:
            return Diarised(_given_pieces(clip), band_levels=_band_levels(clip))
        if clip.is_cut and not clip.transcript.speech:  # Subtitles can say who speaks without any sound.
            return Diarised([VoicePiece(span.start, span.end) for span in speech_pieces([], clip.transcript)])
        return None if clip.is_cut else Diarised([])

    def run(self, clip: ClipView, models: _Loaded) -> Diarised:
        from gift.transforms.diarise import activity  # It imports scipy.

        start, end = clip.ref.start, clip.ref.end
        windows = activity.segment_windows(clip.samples, models.segment)
        runs = [Span(start + run.start, min(start + run.end, end)) for run in activity.speech_runs(windows)]
        changes = [start + time for time in activity.possible_changes(windows)]
        spans = speech_pieces([run for run in runs if run.seconds > 0], clip.transcript, changes)
        pieces = []
        for span in spans:
            sound = _sound_alone(clip, span, spans)
            seconds = len(sound) / SAMPLE_RATE
            if seconds < _SHORTEST_EMBEDDED_SECONDS:
                pieces.append(VoicePiece(span.start, span.end))
            else:
                vector = models.embed(sound).astype(np.float16).tobytes()
                pieces.append(VoicePiece(span.start, span.end, vector, round(seconds, 3)))
        within_clip = [Span(span.start - start, span.end - start) for span in spans]
        return Diarised(pieces, list(activity.sameness(windows, within_clip)), _band_levels(clip))


def _given_pieces(clip: ClipView) -> list[VoicePiece]:
    pieces = []
    for turn in clip.given_turns:
        if turn.overlap(clip.ref) > 0:
            inside = Span(max(turn.start, clip.ref.start), min(turn.end, clip.ref.end))
            pieces += [VoicePiece(span.start, span.end, given=turn.speaker) for span in cut_at(inside, [])]
    return sorted(pieces, key=lambda piece: (piece.start, piece.end))


def _band_levels(clip: ClipView) -> bytes:
    return band_levels(clip.samples).astype(np.float16).tobytes()


def _sound_alone(clip: ClipView, span: Timed, spans: Sequence[Timed]) -> np.ndarray:
    """Without what is said over it."""
    sound = clip.sound_of(span)
    times = span.start + np.arange(len(sound)) / SAMPLE_RATE
    is_alone = np.ones(len(sound), bool)
    for other in spans:
        if other is not span and other.overlap(span) > 0:
            is_alone &= (times < other.start) | (times > other.end)
    return sound[is_alone]
