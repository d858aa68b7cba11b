"""One source's linked clips, in one form whether the shards hold them or the work folder."""

import functools
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gift.schemas.cues import Cue
from gift.schemas.dataset import Dataset
from gift.schemas.ids import span_of
from gift.schemas.types import Evidence, Media, Person, Span, Track, Turn, Word
from gift.transforms.clip import ClipView
from gift.transforms.elements import ClipRef, Perceived
from gift.transforms.engine.store import Store


class Footage(Struct, frozen=True):
    frame_times: list[float]
    frames: list[bytes]
    preview: bytes | None


class StoredClip(NamedTuple):
    """`presence` and `tracks` are on people. The footage is large, and is read only for a contact sheet."""

    span: Span
    people: list[Person]
    turns: list[Turn]
    words: list[Word]
    presence: list[Evidence]
    tracks: list[Track]
    footage: Callable[[], Footage]


class StoredSource(NamedTuple):
    """`clips` are its own, in time order: without the spans that only an annotation names."""

    source_id: str
    uri: str
    media: Media
    read_from: Literal["shards", "work"]
    clips: list[StoredClip]


class _Row(Struct, frozen=True):
    source_uri: str
    media: Media
    is_cut: bool | None
    people: list[Person] | None
    turns: list[Turn] | None
    words: list[Word]
    evidence: list[Evidence]
    tracks: list[Track]


def from_shards(dataset: Dataset, source_id: str, clip_ids: Sequence[str]) -> StoredSource | None:
    """None where its people were not linked."""
    clips = []
    for clip_id in sorted(clip_ids, key=lambda clip_id: span_of(clip_id).start):
        row = msgspec.convert(dataset.clip_row(clip_id, _Row.__struct_fields__), _Row)
        if row.people is None or row.turns is None:
            return None
        if row.is_cut is not False:
            footage = functools.partial(_footage_in_shards, dataset, clip_id)
            presence = [item for item in row.evidence if item.cue == Cue.PRESENCE]
            clips.append(StoredClip(span_of(clip_id), row.people, row.turns, row.words, presence, row.tracks, footage))
    return StoredSource(source_id, row.source_uri, row.media, "shards", clips)


def from_work(refs: Sequence[ClipRef], store: Store) -> StoredSource:
    clips = [_clip_in_work(ref, store) for ref in refs if ref.is_cut]
    return StoredSource(refs[0].source_id, refs[0].uri, refs[0].media, "work", clips)


def _footage_in_shards(dataset: Dataset, clip_id: str) -> Footage:
    return msgspec.convert(dataset.clip_row(clip_id, Footage.__struct_fields__), Footage)


def _clip_in_work(ref: ClipRef, store: Store) -> StoredClip:
    view = ClipView(ref, store)
    scene, owners = view.scene, view.scene.person_of_track
    faces = view.result("faces", Perceived) if "faces" in ref.results else Perceived([])
    presence = [item for item in faces.evidence if item.cue == Cue.PRESENCE]
    return StoredClip(
        Span(ref.start, ref.end),
        scene.people,
        scene.turns,
        scene.transcript.words,
        presence=[replace(item, person=owners[item.person]) for item in presence if item.person in owners],
        tracks=[replace(track, person=owners[track.person]) for track in faces.tracks if track.person in owners],
        footage=functools.partial(_footage_in_work, ref, store),
    )


def _footage_in_work(ref: ClipRef, store: Store) -> Footage:
    view = ClipView(ref, store)
    return Footage(view.timeline.frame_times, view.frames, view.preview)
