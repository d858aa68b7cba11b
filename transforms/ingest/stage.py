"""The ingest stage: a source's files and annotations in, one Source for each distinct content out."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import apache_beam as beam

from gift.schemas.types import Failure
from gift.transforms.elements import Source
from gift.transforms.engine import progress
from gift.transforms.engine.failures import guarded
from gift.transforms.engine.shuffle import Shuffler
from gift.transforms.engine.stage import Memory
from gift.transforms.engine.transform import Outputs, apply_function, apply_overlapped
from gift.transforms.ingest.inventory import Candidate, Intake, take_inventory
from gift.transforms.ingest.sources import UsableFile, examine, merge_into_sources, split_claims
from gift.transforms.settings import IngestSettings, ResourceSettings

_MEMORY = Memory(batch=0.1)
_ALL_FILES = "all"


class _Job(NamedTuple):
    """Where people are named, any two files may be linked through them, so all meet in one group to be split."""

    candidate: Candidate
    names_people: bool


def ingest(pipeline: beam.Pipeline, intake: Intake, shuffler: Shuffler, limits: ResourceSettings) -> list[Outputs]:
    """Each step's outputs. The last one's elements are the sources."""
    jobs = apply_function(pipeline | "ingest" >> beam.Impulse(), "take inventory", _jobs, intake)
    dealt = shuffler.spread("deal files", jobs.elements)
    files = apply_overlapped(dealt, "examine", functools.partial(_examine, intake=intake), _MEMORY, limits)
    sources = apply_function(shuffler.group("gather copies", files.elements), "merge copies", _merge, intake.settings)
    return [jobs, files, sources]


def _jobs(_: bytes, intake: Intake) -> Iterator[_Job | Failure]:
    inventory = take_inventory(intake)
    yield from inventory.failures
    names_people = bool(split_claims(inventory.candidates).people)
    for candidate in inventory.candidates:
        progress.expect("ingest")
        yield _Job(candidate, names_people)


def _examine(job: _Job, intake: Intake) -> list[tuple[str, UsableFile] | Failure]:
    def work() -> Iterator[tuple[str, UsableFile] | Failure]:
        examined = examine(job.candidate, intake)
        yield from examined.failures
        if file := examined.file:
            yield _ALL_FILES if job.names_people else file.identity.source_id, file

    return guarded(job.candidate.listed.uri, "ingest", work)


def _merge(group: tuple[str, Iterable[UsableFile]], settings: IngestSettings) -> Iterator[Source]:
    return merge_into_sources(group[1], settings)
