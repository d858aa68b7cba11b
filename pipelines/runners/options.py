"""The options after `--` that gift adds to Beam's, and those that it treats with care."""

import argparse
import functools
import sys
from collections.abc import Sequence
from typing import Any

from apache_beam.options.pipeline_options import PipelineOptions, TestOptions, TypeOptions

_KEY_FLAGS = ("--s3_access_key_id", "--s3_secret_access_key", "--s3_session_token")
_STARTUP_PLUGIN = "gift.pipelines.runners.worker_startup"


class GiftOptions(PipelineOptions):
    @classmethod
    def _add_argparse_args(cls, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--accelerator", help="The resource hint that stages with models ask for.")
        parser.add_argument(
            "--worker_secret",
            action="append",
            help="VARIABLE=SOURCE: workers set the variable from a file of theirs, or from Google's Secret Manager.",
        )


class LocalOptions(PipelineOptions):
    """Beam asks for its type options hundreds of times, and would build a parser for each. A rerun feels that."""

    @functools.cached_property
    def _type_options(self) -> TypeOptions:
        return super().view_as(TypeOptions)

    def view_as(self, cls: Any) -> Any:
        return self._type_options if cls is TypeOptions else super().view_as(cls)


def without_keys(arguments: Sequence[str]) -> list[str]:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for flag in _KEY_FLAGS:
        parser.add_argument(flag)
    return parser.parse_known_args(arguments)[1]


def for_remote_workers(arguments: Sequence[str]) -> list[str]:
    """Workers that gift does not start learn their storage flags and secrets from the job's options."""
    words = list(arguments)
    if PipelineOptions(words).view_as(TestOptions).dry_run:  # The request goes to a file, which may be shared.
        words = without_keys(words)
    elif without_keys(words) != words:
        print(
            "Warning: S3 keys given as flags travel with the job, and the runner's pages and logs may show them. "
            "Give workers their keys with --worker_secret instead.",
            file=sys.stderr,
        )
    return [*words, f"--beam_plugin={_STARTUP_PLUGIN}"]
