"""What a build reads and how, kept in its work folder so that a single stage can be run later."""

import msgspec
from msgspec import Struct

from gift.pipelines.settings import Settings
from gift.runtime import storage
from gift.runtime.errors import UsageError
from gift.transforms.engine.store import Store
from gift.transforms.ingest.importers import AnnotationFile, is_media
from gift.transforms.ingest.inventory import Intake


class NoPlan(UsageError):
    """The work folder is gone, or its plan is damaged."""


class Plan(Struct, frozen=True):
    source: str
    annotation_files: list[AnnotationFile]
    settings: Settings

    def locations(self, out: str) -> list[str]:
        """All that the workers read and write."""
        return [self.source, out, *(file.uri for file in self.annotation_files)]

    def not_sources(self, out: str) -> list[str]:
        """What a listing of the source must skip."""
        return [out, *(file.uri for file in self.annotation_files if not is_media(file))]

    def intake(self, out: str, forgotten: frozenset[str]) -> Intake:
        skip, store, keeps_options = self.not_sources(out), work_store(out), self.settings.questions.imported_options
        return Intake(self.source, self.annotation_files, skip, forgotten, self.settings.ingest, store, keeps_options)


def work_store(out: str) -> Store:
    return Store(storage.join(out, "work"))


def save_plan(plan: Plan, out: str) -> None:
    storage.write(work_store(out).uri("plan.json"), msgspec.json.format(msgspec.json.encode(plan)))


def load_plan(out: str) -> Plan:
    uri = work_store(out).uri("plan.json")
    if not storage.exists(uri):
        raise NoPlan(f"Nothing has been ingested into {out}. Start with: gift ingest SOURCE --out {out}")
    try:
        return msgspec.json.decode(storage.read(uri), type=Plan)
    except msgspec.MsgspecError as error:
        raise NoPlan(f"{uri} cannot be read ({error}). Run `gift ingest` again.") from error
