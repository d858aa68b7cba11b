"""The functions behind the commands, for programs and notebooks."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from gift.building.absent_sources import SourcesAbsent
from gift.building.applying_reviews import apply_reviews
from gift.building.forgetting import forget_source
from gift.building.previous import previous_dataset
from gift.building.run import run_plan
from gift.building.summary import Summary
from gift.pipelines.plan import NoPlan, Plan, load_plan
from gift.pipelines.settings import Settings
from gift.pipelines.stages import STAGES
from gift.report import record_html, write_report
from gift.review.log import read_log
from gift.runtime import storage
from gift.runtime.errors import UsageError
from gift.schemas.dataset import Dataset
from gift.schemas.types import Record
from gift.settings import resolve
from gift.transforms.ingest.importers import annotation_file

Location = str | os.PathLike[str]


class Html(str):
    def _repr_html_(self) -> str:
        return str(self)


def build(
    source: Location,
    out: Location,
    *,
    questions: Location | Sequence[Location] = (),
    labels: Location | Sequence[Location] = (),
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    until: str = "shard",
    runner: str | None = None,
    beam_options: Sequence[str] = (),
    progress: bool = True,
    drop_missing: bool = False,
) -> Summary:
    """Builds or updates the dataset in `out` from a file, folder, glob, bucket URL or manifest.

    `questions` and `labels` are files, each `PATH` or `FORMAT:PATH`. `settings` has dotted keys: {"score.keep": 4}.
    It stops if most of the sources that `out` has are missing, unless `drop_missing` is set.
    """
    plan = make_plan(source, questions, labels, columns, config, settings, beam_options)
    return run(
        plan, out, until=until, runner=runner, beam_options=beam_options, progress=progress, drop_missing=drop_missing
    )


def make_plan(
    source: Location,
    questions: Location | Sequence[Location] = (),
    labels: Location | Sequence[Location] = (),
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    beam_options: Sequence[str] = (),
) -> Plan:
    resolved = resolve(Settings(), config, settings)
    storage.configure(beam_options)
    encoding = resolved.ingest.encoding
    files = [annotation_file(name, "questions", None, encoding) for name in _names(questions)]
    files += [annotation_file(name, "csv", columns, encoding) for name in _names(labels)]
    return Plan(storage.absolute(source), files, resolved)


def run(
    plan: Plan,
    out: Location,
    *,
    until: str = "shard",
    runner: str | None = None,
    beam_options: Sequence[str] = (),
    progress: bool = True,
    drop_missing: bool = False,
) -> Summary:
    if until not in STAGES:
        raise UsageError(f"There is no stage {until!r}; the stages are {', '.join(STAGES)}.")
    folder = storage.absolute(out)
    return run_plan(
        plan,
        folder,
        until=until,
        runner=runner,
        beam_options=beam_options,
        show_progress=progress,
        drop_missing=drop_missing,
        on_published=lambda: write_report(folder),
    )


def run_stage(
    name: str, out: Location, config: Location | None, settings: Mapping[str, Any], **options: Any
) -> Summary:
    """Runs the saved plan up to a stage. Where that cannot be done, `shard` still applies the review decisions."""
    folder = storage.absolute(out)
    storage.configure(options.get("beam_options", ()))
    try:
        plan = load_plan(folder)
        return run(replace(plan, settings=resolve(plan.settings, config, settings)), folder, until=name, **options)
    except (NoPlan, SourcesAbsent) as error:
        if name != "shard" or config or settings or not (previous_dataset(folder) and read_log(folder)):
            raise
        cause = "there is no work folder" if isinstance(error, NoPlan) else error.cause
    return apply_reviews(folder, cause, on_published=lambda: write_report(folder))


def forget(dataset: Location, source: Location) -> str:
    """Removes a source (a path, a file name or a source id) from a dataset and its later builds. Gives its id."""
    folder = storage.absolute(dataset)
    return forget_source(folder, os.fspath(source), on_published=lambda: write_report(folder))


def show(dataset: Dataset, record: Record) -> Html:
    """A record with its chosen frames and its evidence, which a notebook displays."""
    return Html(record_html(dataset, record))


def _names(files: Location | Sequence[Location]) -> list[str]:
    return [os.fspath(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
