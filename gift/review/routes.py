"""What each of the review page's requests does, on one version of the dataset."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from gift.review import deciding
from gift.review.catalogue import Catalogue, Marks
from gift.review.correcting import Asked
from gift.review.findings import agreements, is_disputed, true_share
from gift.review.ledger import Ledger
from gift.review.media import ClipMedia
from gift.review.scene_desk import SceneDesk
from gift.review.standing import Standing
from gift.schemas.dataset import Dataset
from gift.schemas.reviews import Decision

_CLIP_COLUMNS = ["clip_id", "source_uri", "media", "start", "end", "frame_times", "words", "evidence", "tracks"]
_CLIP_COLUMNS += ["people", "shots"]
MEDIA_ROUTE = re.compile(r"/api/(records|clips)/([\w-]+)/(?:(media)|frames/(\d+)|face)")


class File(NamedTuple):
    data: bytes
    kind: str


class _Named(msgspec.Struct):
    id: str = ""
    by: str | None = None


class Routes:
    """A path that is none of these raises LookupError. `reviewer` decides for a request that names nobody."""

    def __init__(self, folder: Path, reviewer: str) -> None:
        self.dataset, self._reviewer = Dataset(folder), reviewer
        self._catalogue, standing = Catalogue(self.dataset), Standing(self.dataset)
        self._ledger, self._changed = Ledger(folder, standing.homes), standing.changed
        self._scenes, self._media = SceneDesk(self.dataset, self._catalogue, folder), ClipMedia(self.dataset)
        self.dataset.clip_ids("")  # Finds every clip now, and not during the first request.

    def file(self, route: re.Match[str], query: Mapping[str, str]) -> File:
        table, name, is_media, frame = route.groups()
        clip_id = self._catalogue.record(name).clip_id if table == "records" else name
        if clip_id not in self._catalogue.file_names:
            raise LookupError
        if is_media:
            return File(*self._media.playable(clip_id))
        if frame:
            return File(self._media.footage(clip_id).frames[int(frame)], "image/jpeg")
        box = [float(edge) for edge in query["box"].split(",")]
        return File(self._media.face(clip_id, float(query["time"]), box), "image/jpeg")

    def get(self, path: str, query: Mapping[str, str]) -> dict[str, Any]:
        reviewer = self._begin(query.get("by"))
        match path.split("/")[1:]:
            case ["api", "records"]:
                disputed = [name for name, own in self._ledger.by_record.items() if len(own) > 1 and is_disputed(own)]
                page = self._catalogue.page(query, Marks(self._ledger.of(reviewer), disputed, self._changed))
                return page | {"facets": self._catalogue.facets} | self._progress(reviewer)
            case ["api", "records", record_id]:
                return self._record(record_id, reviewer)
            case ["api", "clips"]:
                return self._scenes.page(query) | self._progress(reviewer)
            case ["api", "clips", clip_id]:
                return self._scenes.view(clip_id)
        raise LookupError

    def post(self, path: str, body: bytes) -> dict[str, Any]:
        named = msgspec.json.decode(body or b"{}", type=_Named)
        reviewer = self._begin(named.by)
        reply: dict[str, Any] = {}
        match path:
            case "/api/undo":
                reply["record_id"] = self._ledger.undo(reviewer)
            case "/api/decisions":
                submitted = msgspec.json.decode(body, type=deciding.Submitted)
                deciding.decide(submitted, reviewer, self._catalogue, self._ledger)
                reply["record_id"] = submitted.record_id
            case "/api/corrections":
                reply = self._scenes.correct(msgspec.json.decode(body, type=Asked), reviewer)
            case "/api/corrections/take-back":
                self._scenes.take_back(named.id, reviewer)
            case _:
                raise LookupError
        return reply | self._progress(reviewer)

    def _begin(self, named: str | None) -> str:
        self._ledger.refresh()
        self._scenes.refresh()
        return (named or "").strip() or self._reviewer

    def _record(self, record_id: str, reviewer: str) -> dict[str, Any]:
        record, approved = self._catalogue.record(record_id), self._changed.get(record_id)
        return deciding.record_view(record, reviewer, self._ledger) | {
            "clip": self.dataset.clip_row(record.clip_id, _CLIP_COLUMNS),
            "approved_as": approved and _text_of(approved),
            "is_outdated": self._scenes.touches(record_id),
        }

    def _progress(self, reviewer: str) -> dict[str, Any]:
        return {
            "reviewer": reviewer,
            "estimate": true_share(self._catalogue.sample, self._ledger.by_record),
            "agreements": agreements(self._ledger.by_record),
            "waiting": self._scenes.waiting(),
        }


def _text_of(decision: Decision) -> str:
    subject = decision.subject
    return f"{decision.instruction or subject.instruction} {decision.response or subject.response}" if subject else ""
