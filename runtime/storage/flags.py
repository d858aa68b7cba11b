"""Beam's --s3_* flags, which take precedence over AWS's own variables and files."""

import argparse
from collections.abc import Sequence
from typing import NamedTuple

from gift.runtime.errors import UsageError


class S3Flags(NamedTuple):
    s3_access_key_id: str | None = None
    s3_secret_access_key: str | None = None
    s3_session_token: str | None = None
    s3_endpoint_url: str | None = None
    s3_region_name: str | None = None
    s3_api_version: str | None = None
    s3_verify: str | None = None
    s3_disable_ssl: bool = False


_current = S3Flags()


def configure(beam_options: Sequence[str]) -> None:
    """Takes the storage flags from a run's options. They hold in this process until other options are given."""
    if not beam_options:
        return
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for name, default in S3Flags()._asdict().items():
        parser.add_argument(f"--{name}", action="store_true" if default is False else "store")
    try:
        given, _ = parser.parse_known_args(beam_options)
    except argparse.ArgumentError as error:
        raise UsageError(f"After `--`, {error}.") from error
    use_flags(S3Flags(**vars(given)))


def use_flags(flags: S3Flags) -> None:
    global _current
    _current = flags


def current_flags() -> S3Flags:
    return _current
