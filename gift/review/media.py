"""What the review page plays and shows of a clip."""

import functools
import io
from collections.abc import Sequence

import msgspec

from gift.clip_video import playable
from gift.schemas.dataset import Dataset
from gift.schemas.ids import span_of
from gift.showing.face_pictures import face_tile, picture_reader
from gift.showing.stored import Footage

_CLIPS_KEPT = 8


class ClipMedia:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.playable = functools.lru_cache(_CLIPS_KEPT)(self._playable)
        self.footage = functools.lru_cache(_CLIPS_KEPT)(self._footage)

    def face(self, clip_id: str, time: float, box: Sequence[float]) -> bytes:
        if len(box) != 4 or not all(0 <= edge <= 1 for edge in box) or not span_of(clip_id).holds(time, 0.01):
            raise ValueError("A face is a time within its clip and four fractions of the frame.")
        picture, jpeg = picture_reader(self.footage(clip_id), span_of(clip_id).start)(time), io.BytesIO()
        face_tile(picture, box).save(jpeg, "JPEG")
        return jpeg.getvalue()

    def _playable(self, clip_id: str) -> tuple[bytes, str]:
        row = self._dataset.clip_row(clip_id, ["preview", "audio"])
        if row["preview"]:
            return playable(row["preview"], row["audio"]), "video/mp4"
        return row["audio"] or b"", "audio/flac"

    def _footage(self, clip_id: str) -> Footage:
        return msgspec.convert(self._dataset.clip_row(clip_id, Footage.__struct_fields__), Footage)
