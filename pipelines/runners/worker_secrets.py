"""Keys on workers, which do not inherit the launcher's environment. A job says where a key is, never what it is."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.utils.secret import GcpSecret

from gift.pipelines.runners.options import GiftOptions
from gift.runtime.errors import SetupError, UsageError

T = TypeVar("T")
_SECRET_MANAGER = "projects/"


def secret_sources(given: Sequence[str] | None) -> dict[str, str]:
    """Where each variable's value is, from the --worker_secret options."""
    sources = {}
    for option in given or ():
        variable, _, source = option.partition("=")
        if not (variable.isidentifier() and source.startswith(("/", _SECRET_MANAGER))):
            # What was given is not repeated, as it may be the key itself.
            raise UsageError(
                "--worker_secret takes VARIABLE=/path/on/the/worker or "
                "VARIABLE=projects/PROJECT/secrets/NAME/versions/latest, and never the key itself."
            )
        sources[variable] = source
    return sources


def load_secret(variable: str, source: str) -> None:
    try:
        value = GcpSecret(source).get_str() if source.startswith(_SECRET_MANAGER) else Path(source).read_text()
    except (OSError, RuntimeError, UnicodeDecodeError) as error:
        raise SetupError(f"A worker could not read {variable} from {source}: {error}") from error
    os.environ[variable] = value.strip()


def load_secrets_here(arguments: Sequence[str]) -> None:
    """For workers that share the launcher's environment."""
    for variable, source in secret_sources(PipelineOptions(list(arguments)).view_as(GiftOptions).worker_secret).items():
        load_secret(variable, source)


class RequireKey(beam.PTransform):
    """Passes elements on only from workers that have the key, so that its lack shows before the costly stages.

    An endpoint may need no key. It is taken to need one if the launcher has it, or a --worker_secret names it.
    """

    def __init__(self, variable: str) -> None:
        super().__init__()
        self._variable = variable

    def expand(self, elements: beam.PCollection) -> beam.PCollection:
        source = secret_sources(elements.pipeline.options.view_as(GiftOptions).worker_secret).get(self._variable)
        if not (source or _is_set(self._variable)):
            return elements
        return elements | beam.ParDo(_CheckKey(self._variable, source))


class _CheckKey(beam.DoFn):
    def __init__(self, variable: str, source: str | None) -> None:
        self._variable = variable
        self._source = source

    def setup(self) -> None:
        if self._source and not _is_set(self._variable):
            load_secret(self._variable, self._source)  # It failed as the worker started. This time the cause is told.
        if not _is_set(self._variable):
            raise SetupError(
                f"The workers lack {self._variable}, the endpoint's key; they do not inherit this shell's variables. "
                f"Add --worker_secret={self._variable}=SOURCE after `--`, or set it in their own environment."
            )

    def process(self, element: T) -> Iterator[T]:
        yield element


def _is_set(variable: str) -> bool:
    return bool(os.environ.get(variable, "").strip())
