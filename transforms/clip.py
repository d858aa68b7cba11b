"""A clip as a stage sees it: earlier results, read from the work store when first used."""

import io
from collections.abc import Iterator
from functools import cached_property
from typing import TypeVar

import numpy as np

from gift.schemas.types import SAMPLE_RATE, Evidence, Timed
from gift.transforms.elements import Asked, ClipRef, Decoded, Embedded, Perceived, Question, Transcript
from gift.transforms.engine.store import Store

T = TypeVar("T")


class ClipView:
    def __init__(self, ref: ClipRef, store: Store) -> None:
        self.ref, self.store = ref, store

    def result(self, stage: str, kind: type[T]) -> T:
        return self.store.get(self.ref.results[stage], kind)

    @cached_property
    def decoded(self) -> Decoded:
        return self.result("decode", Decoded)

    @cached_property
    def transcript(self) -> Transcript:
        return self.result("transcribe", Transcript)

    @cached_property
    def perceived(self) -> Perceived:
        return self.result("perceive", Perceived)

    @cached_property
    def evidence(self) -> dict[str, Evidence]:
        return {item.id: item for item in self.perceived.evidence}

    @cached_property
    def questions(self) -> list[Question]:
        return self.result("questions", Asked).questions

    @cached_property
    def embeddings(self) -> np.ndarray:
        """[frames, width] unit vectors."""
        stored = self.result("embed", Embedded)
        return np.frombuffer(stored.vectors, np.float16).reshape(-1, stored.width or 1).astype(np.float32)

    @cached_property
    def samples(self) -> np.ndarray:
        """16 kHz mono floats from the clip's start; empty where there is no sound."""
        import soundfile

        audio = self.decoded.audio
        return soundfile.read(io.BytesIO(audio), dtype="float32")[0] if audio else np.zeros(0, np.float32)

    def sound_of(self, span: Timed) -> np.ndarray:
        first, last = (max(0, round((time - self.ref.start) * SAMPLE_RATE)) for time in (span.start, span.end))
        return self.samples[first:last]

    def pictures(self) -> Iterator[tuple[float, np.ndarray]]:
        """(time, RGB array) at 12 a second or the source's own rate if lower; an image gives one."""
        import av
        from PIL import Image

        decoded = self.decoded
        if decoded.preview is None:
            for time, frame in zip(decoded.frame_times, decoded.frames, strict=True):
                yield time, np.asarray(Image.open(io.BytesIO(frame)).convert("RGB"))
            return
        with av.open(io.BytesIO(decoded.preview)) as video:
            for time, picture in zip(decoded.preview_times, video.decode(video=0), strict=False):
                yield time, picture.to_ndarray(format="rgb24")
