"""A clip as a stage sees it: what the stage declared, read from the work store when first used."""

import io
from collections.abc import Callable, Collection, Iterator
from typing import Any, TypeVar

import numpy as np

from gift.runtime.errors import BugError
from gift.schemas.types import SAMPLE_RATE, Evidence, Split, Timed
from gift.transforms.elements import (
    MINIATURE_SIDE,
    Annotation,
    Asked,
    ClipRef,
    ClipSpan,
    Embedded,
    GivenTurn,
    Perceived,
    Picture,
    Question,
    Scene,
    Subtitles,
    Timeline,
    Transcript,
)
from gift.transforms.engine.store import Store

T = TypeVar("T")
MEDIA_PARTS = ("timeline", "frames", "audio", "preview", "miniatures", "captions")
# What travels with a clip and can differ between two builds of the same media.
FACTS: dict[str, Callable[[ClipRef], Any]] = {
    "split": lambda ref: ref.split,
    "source": lambda ref: None,  # The file itself, for which the clip's id stands wherever it lies.
    "is_cut": lambda ref: ref.is_cut,
    "sidecars": lambda ref: ref.subtitles,
    "rttm": lambda ref: ref.rttm,
    "annotations": lambda ref: ref.annotations,
    "labels": lambda ref: [label for annotation in ref.annotations for label in annotation.labels],
}


def input_stamp(ref: ClipRef, name: str) -> object:
    """What stands for an input in a cache key."""
    if name in FACTS:
        return FACTS[name](ref)
    if name not in ref.results:
        raise BugError(f"A stage needs `{name}`, which no earlier stage gives. There are: {', '.join(ref.results)}.")
    return ref.results[name].checksum


class ClipView:
    """`needs` is what may be read; None allows everything, for readers whose results are not cached by it."""

    def __init__(self, ref: ClipRef, store: Store, needs: Collection[str] | None = None) -> None:
        self.ref = ClipSpan(ref.start, ref.end, clip_id=ref.clip_id, source_id=ref.source_id, media=ref.media)
        self._whole_ref = ref
        self._store = store
        self._needs = needs
        self._kept: dict[object, Any] = {}

    def result(self, name: str, kind: type[T]) -> T:
        self._require(name)
        return self._once((name, kind), lambda: self._store.get(self._whole_ref.results[name].name, kind))

    @property
    def split(self) -> Split:
        return self._fact("split")

    @property
    def source(self) -> tuple[str, Picture | None]:
        """Where the file is, and its picture."""
        self._require("source")
        return self._whole_ref.uri, self._whole_ref.picture

    @property
    def is_cut(self) -> bool:
        return self._fact("is_cut")

    @property
    def annotations(self) -> list[Annotation]:
        return self._fact("annotations")

    @property
    def labels(self) -> list[Evidence]:
        return self._fact("labels")

    @property
    def timeline(self) -> Timeline:
        return self.result("timeline", Timeline)

    @property
    def frames(self) -> list[bytes]:
        """JPEGs, one for each of the timeline's `frame_times`."""
        return self.result("frames", list[bytes])

    @property
    def audio(self) -> bytes | None:
        """FLAC."""
        return self.result("audio", bytes) or None

    @property
    def preview(self) -> bytes | None:
        return self.result("preview", bytes) or None

    @property
    def miniatures(self) -> np.ndarray:
        """[frames, side, side] grey levels, one for each of the timeline's `preview_times`."""
        return np.frombuffer(self.result("miniatures", bytes), np.uint8).reshape(-1, MINIATURE_SIDE, MINIATURE_SIDE)

    @property
    def subtitles(self) -> list[Subtitles]:
        """Files beside the source, then the tracks within it. Needs `sidecars` and `captions`."""
        sidecars = self._once("sidecars", lambda: [self._store.get(n, Subtitles) for n in self._fact("sidecars")])
        return [track for track in sidecars if track.lines] + self.result("captions", list[Subtitles])

    @property
    def given_turns(self) -> list[GivenTurn]:
        """The whole source's, from the user's RTTM file, in time order. Needs `rttm`."""
        name = self._fact("rttm")
        return self._once("rttm", lambda: self._store.get(name, list[GivenTurn])) if name else []

    @property
    def transcript(self) -> Transcript:
        """The words alone. `scene.transcript` has their speakers."""
        return self.result("transcribe", Transcript)

    @property
    def scene(self) -> Scene:
        return self.result("people", Scene)

    @property
    def perceived(self) -> Perceived:
        return self.result("perceive", Perceived)

    @property
    def evidence(self) -> dict[str, Evidence]:
        return self._once("evidence", lambda: {item.id: item for item in self.perceived.evidence})

    @property
    def questions(self) -> list[Question]:
        return self.result("questions", Asked).questions

    @property
    def embeddings(self) -> np.ndarray:
        """[frames, width] unit vectors."""
        stored = self.result("embed", Embedded)
        return np.frombuffer(stored.vectors, np.float16).reshape(-1, stored.width or 1).astype(np.float32)

    @property
    def samples(self) -> np.ndarray:
        """16 kHz mono floats from the clip's start; empty where there is no sound. Needs `audio`."""
        return self._once("samples", self._decode_audio)

    def sound_of(self, span: Timed) -> np.ndarray:
        first, last = (max(0, round((time - self.ref.start) * SAMPLE_RATE)) for time in (span.start, span.end))
        return self.samples[first:last]

    def pictures(self) -> Iterator[tuple[float, np.ndarray]]:
        """(time, RGB array) at 12 a second, or the source's own rate if lower; an image gives one.

        Needs `timeline`, `preview` and `frames`.
        """
        import av
        from PIL import Image

        if self.preview is None:
            for time, frame in zip(self.timeline.frame_times, self.frames, strict=True):
                yield time, np.asarray(Image.open(io.BytesIO(frame)).convert("RGB"))
            return
        with av.open(io.BytesIO(self.preview)) as video:
            for time, picture in zip(self.timeline.preview_times, video.decode(video=0), strict=False):
                yield time, picture.to_ndarray(format="rgb24")

    def _decode_audio(self) -> np.ndarray:
        import soundfile

        return soundfile.read(io.BytesIO(self.audio), dtype="float32")[0] if self.audio else np.zeros(0, np.float32)

    def _fact(self, name: str) -> Any:
        self._require(name)
        return FACTS[name](self._whole_ref)

    def _require(self, name: str) -> None:
        if self._needs is not None and name not in self._needs:
            raise BugError(f"A stage read `{name}`, which is not among its needs: {', '.join(self._needs)}.")

    def _once(self, key: object, compute: Callable[[], T]) -> T:
        # Not cached_property: on Python 3.11 it holds one lock for all instances, so threads would read in turn.
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]
