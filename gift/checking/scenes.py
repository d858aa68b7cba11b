"""A dataset's scenes, by the names that users know their videos by."""

import functools
import shlex

import msgspec

from gift.checking.looks import Looks
from gift.pipelines.settings import Settings
from gift.runtime import storage
from gift.runtime.errors import GiftError, InputError
from gift.schemas.dataset import Dataset
from gift.schemas.ids import span_of
from gift.schemas.types import TABLE_FOLDERS, Clip, Span
from gift.showing.finding import source_finder
from gift.transforms.elements import Perceived
from gift.transforms.engine.notices import NOTICES_FILE
from gift.transforms.verify.free_text.reading import Checker
from gift.transforms.verify.stage import lazy_judge
from gift.transforms.wording.references import References

_OWN_FILES = (
    "manifest.json",
    "reviews.jsonl",
    "failures.jsonl",
    NOTICES_FILE,
    "README.md",
    "work",
    "report",
    *TABLE_FOLDERS,
)


class SceneChecks:
    """The models that checking needs, as these settings name them."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._judge = lazy_judge(settings.verify.model)
        self._looks = Looks(settings.people.clothes_model)

    def checker(self, clips: list[Clip], span: Span) -> Checker:
        scene = _joined(clips)
        by_looks = functools.partial(self._looks.whom, clips)
        references = References(scene.people, scene.evidence)
        return Checker(scene, span, references, self._judge, self._settings.verify.entailment, by_looks)


class Scenes:
    def __init__(self, location: str) -> None:
        self._dataset, self._clip_ids = Dataset(location), source_finder(location)
        self._checks = SceneChecks(msgspec.convert(self._dataset.manifest.settings, Settings))
        self._clips = functools.lru_cache(maxsize=4)(self._read_clips)

    def owns(self, uri: str) -> bool:
        return uri.removeprefix(f"{storage.absolute(self._dataset.location)}/").split("/")[0] in _OWN_FILES

    def checker(self, video: str, start: float | None, end: float | None) -> Checker:
        try:
            clip_ids = self._clip_ids(video)
        except GiftError as error:
            raise InputError(str(error)) from error
        if not clip_ids:
            raise InputError(f"{video} has no clips in the shards")
        last = max(span_of(clip_id).end for clip_id in clip_ids)
        span = Span(start or 0.0, min(last, end or last))
        if span.start > last:
            raise InputError(f"it starts at {span.start:g} s, and {video} ends at {last:g} s")
        clips = self._clips(tuple(clip_id for clip_id in clip_ids if span_of(clip_id).overlap(span) >= 0))
        return self._checks.checker(clips, span)

    def _read_clips(self, clip_ids: tuple[str, ...]) -> list[Clip]:
        clips = sorted(map(self._dataset.clip, clip_ids), key=lambda clip: clip.start)
        if any(clip.people is None for clip in clips):
            rebuild = f"gift build SOURCE --out {shlex.quote(self._dataset.location)}"
            raise GiftError(f"An earlier release built {self._dataset.location}, without people. Run: {rebuild}")
        return [clip for clip in clips if clip.is_cut] or clips


def _joined(clips: list[Clip]) -> Perceived:
    """People and turns keep their ids through a source."""
    people = {person.id: person for clip in reversed(clips) for person in clip.people or ()}
    turns = {turn.id: turn for clip in clips for turn in clip.turns or ()}
    evidence = [item for clip in clips for item in clip.evidence]
    tracks = [track for clip in clips for track in clip.tracks]
    return Perceived(evidence, tracks, list(people.values()), list(turns.values()))
