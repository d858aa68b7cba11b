"""Finds the source that a user names, and its people as the folder's present settings have them."""

import difflib
import shlex
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from gift.building.previous import forgotten_sources
from gift.building.summary import some_of
from gift.pipelines.latest_people import latest_clips, settings_key
from gift.pipelines.plan import NoPlan, Plan, load_plan, work_store
from gift.pipelines.settings import Settings
from gift.review.log import read_if_present
from gift.runtime import storage
from gift.runtime.errors import DamagedEntry, GiftError
from gift.schemas.dataset import Dataset
from gift.schemas.types import Failure
from gift.showing.stored import StoredSource, from_shards, from_work
from gift.source_names import by_path, by_stem, file_name, given_id, only_candidate
from gift.transforms.elements import ClipRef
from gift.transforms.ingest.identify import content_id, seen_sources

_MOST_SUGGESTIONS = 5


class Found(NamedTuple):
    """`videos` is where the folder's builds look for sources, if its plan is there to say."""

    source: StoredSource
    faces_sought: bool
    videos: str | None


def find_source(location: str, name: str) -> Found:
    folder = _Folder(storage.absolute(location))
    return folder.read(folder.identify(name), name)


def source_finder(location: str) -> Callable[[str], list[str]]:
    """From a source's name to the ids of its clips in the shards, for many names in turn."""
    folder = _Folder(storage.absolute(location))
    return lambda name: folder.clip_ids[folder.identify(name)]


class _Folder:
    """An output folder, which has shards, a work folder, or both."""

    def __init__(self, out: str) -> None:
        storage.require_reachable(out)
        self._out, self._store = out, work_store(out)
        self._dataset = Dataset(out) if storage.exists(storage.join(out, "manifest.json")) else None
        self._plan = self._saved_plan()
        self._seen = {(seen.source_id, seen.uri or "") for seen in seen_sources(self._store)}
        self._published: set[tuple[str, str]] = set()
        self.clip_ids: defaultdict[str, list[str]] = defaultdict(list)
        if self._dataset:
            for row in self._dataset.rows(self._dataset.shards("clips"), ["source_id", "source_uri", "clip_id"]):
                self._published.add((row["source_id"], row["source_uri"]))
                self.clip_ids[row["source_id"]].append(row["clip_id"])

    def identify(self, name: str) -> str:
        places = self._published | self._seen
        known_ids = {source_id for source_id, _ in places} | forgotten_sources(self._out)
        if (source_id := given_id(name)) and source_id in known_ids:
            return source_id
        if candidates := by_path(name, places) or by_stem(name, places):
            return only_candidate(name, self._current(candidates))
        uri = storage.absolute(name)
        if storage.is_local(uri) and storage.stat(uri) and (by_content := content_id(uri)) in known_ids:
            return by_content  # A copy, or a file that was moved.
        raise GiftError(f"{self._out} has no source {name}. {self._failure(name) or self._suggestion(name)}")

    def read(self, source_id: str, name: str) -> Found:
        if source_id in forgotten_sources(self._out):
            raise GiftError(f"{name} was removed from {self._out} by `gift forget`.")
        if self._plan and (refs := self._latest_clips(source_id)):
            try:
                return self._found(from_work(refs, self._store), self._plan.settings)
            except DamagedEntry as error:
                raise GiftError(f"The work folder has lost some of {name}'s results. {self._advice()}") from error
        if not self._dataset or source_id not in self.clip_ids:
            raise self._not_linked(name, f"The people of {name} are not linked with the settings that {self._out} has")
        source = from_shards(self._dataset, source_id, self.clip_ids[source_id])
        if source is None:
            raise GiftError(f"An earlier release built {self._out}, and did not link its people. {self._advice()}")
        settings = _published_settings(self._dataset)
        if self._plan and settings_key(self._plan.settings) != settings_key(settings):
            raise self._not_linked(name, f"The settings of {self._out} have changed since its shards were written")
        return self._found(source, settings)

    def _found(self, source: StoredSource, settings: Settings) -> Found:
        return Found(source, settings.perceive.faces.enabled, self._plan.source if self._plan else None)

    def _saved_plan(self) -> Plan | None:
        try:
            return load_plan(self._out)
        except NoPlan:
            if self._dataset:
                return None
            if storage.exists(self._store.uri("plan.json")):
                raise
        start = f"gift build SOURCE --out {shlex.quote(self._out)} --until people"
        raise NoPlan(f"{self._out} has neither a dataset nor a work folder. Start with: {start}")

    def _latest_clips(self, source_id: str) -> list[ClipRef]:
        return latest_clips(source_id, self._plan, self._store) if self._plan else []

    def _current(self, candidates: dict[str, str]) -> dict[str, str]:
        """The work folder remembers files that have since been replaced or dropped, and those give way."""
        if len(candidates) == 1:
            return candidates
        linked = {source_id: uri for source_id, uri in candidates.items() if self._latest_clips(source_id)}
        replaced = set(linked.values())
        published = {
            source_id: uri
            for source_id, uri in candidates.items()
            if source_id in self.clip_ids and uri not in replaced
        }
        return (published | linked) or candidates

    def _not_linked(self, name: str, why: str) -> GiftError:
        return GiftError(" ".join(filter(None, (f"{why}.", self._failure(name), self._advice()))))

    def _advice(self) -> str:
        out = shlex.quote(self._out)
        if self._plan:
            return f"Run: gift people --out {out}"
        return f"With the videos in SOURCE, run: gift build SOURCE --out {out} --until people"

    def _failure(self, name: str) -> str | None:
        lines = read_if_present(storage.join(self._out, "failures.jsonl"))
        try:
            failures = msgspec.json.Decoder(Failure).decode_lines(lines)
        except msgspec.DecodeError as error:
            raise GiftError(f"{self._out}/failures.jsonl is damaged: {error}") from error
        places = [(f"failed at {failure.stage}: {failure.error}", failure.source_uri) for failure in failures]
        named = by_path(name, places) or by_stem(name, places)
        return next((f"{uri} {cause}." for cause, uri in named.items()), None)

    def _suggestion(self, name: str) -> str:
        names = sorted({file_name(uri) for _, uri in self._published | self._seen if uri})
        if close := difflib.get_close_matches(file_name(name), names, _MOST_SUGGESTIONS):
            return f"The nearest names are {some_of(close)}."
        return f"It has {some_of(names)}." if names else self._advice()


def _published_settings(dataset: Dataset) -> Settings:
    try:
        return msgspec.convert(dataset.manifest.settings, Settings)
    except msgspec.ValidationError as error:
        raise GiftError(f"{dataset.location}/manifest.json has settings that this gift cannot read: {error}") from error
