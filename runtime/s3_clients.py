"""Makes Beam's S3 file system reuse its client. It builds one a request, which costs far more than the request."""

import functools
import os
from types import SimpleNamespace
from typing import Any


@functools.cache
def share_s3_clients() -> None:
    from apache_beam.io.aws.clients.s3 import boto3_client

    if boto3_client.boto3:  # Beam has no hook for this. It uses boto3 for nothing but `session.Session().client(…)`.
        boto3_client.boto3 = SimpleNamespace(session=SimpleNamespace(Session=lambda: SimpleNamespace(client=_client)))


def _client(**options: Any) -> Any:
    """boto3's clients serve several threads, but not several processes."""
    environment = tuple(sorted(item for item in os.environ.items() if item[0].startswith("AWS_")))
    return _made((os.getpid(), environment), **options)


@functools.lru_cache(8)
def _made(_circumstances: object, **options: Any) -> Any:
    import boto3

    return boto3.session.Session().client(**options)
