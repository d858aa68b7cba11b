"""S3, and servers that speak its protocol, through s3fs."""

import functools
import os
from http import HTTPStatus
from typing import Any

import aiohttp
import botocore.exceptions
import s3fs

from gift.runtime.storage.bucket import ObjectStore, Page
from gift.runtime.storage.file_info import FileInfo
from gift.runtime.storage.flags import S3Flags, current_flags

_BROKEN_CONNECTION = (
    botocore.exceptions.ConnectionError,
    botocore.exceptions.HTTPClientError,
    botocore.exceptions.IncompleteReadError,
    aiohttp.ClientError,
    ConnectionError,
    TimeoutError,
)


class S3Store(ObjectStore):
    def list_page(self, bucket: str, prefix: str, size: int, token: str | None) -> Page:
        position = {"ContinuationToken": token} if token else {}
        reply = self.files.call_s3("list_objects_v2", Bucket=bucket, Prefix=prefix, MaxKeys=size, **position)
        files = [
            FileInfo(f"s3://{bucket}/{item['Key']}", item["Size"], self.modified(item))
            for item in reply.get("Contents", [])
        ]
        return Page(files, reply.get("NextContinuationToken"))

    def modified(self, details: dict[str, Any]) -> float:
        return details["LastModified"].timestamp()

    def is_transient(self, error: BaseException) -> bool:
        if isinstance(error, botocore.exceptions.SSLError):  # A certificate that is refused stays refused.
            return False
        if isinstance(error, _BROKEN_CONNECTION):
            return True
        if not isinstance(error.__cause__, botocore.exceptions.ClientError):
            return False
        status = error.__cause__.response["ResponseMetadata"]["HTTPStatusCode"]
        if status == HTTPStatus.NOT_IMPLEMENTED:
            return False
        return status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS


def s3_store() -> S3Store:
    """One client serves every thread of a process, until its settings change."""
    variables = frozenset(item for item in os.environ.items() if item[0].startswith("AWS_"))
    return _connect(current_flags(), variables, os.getpid())


@functools.cache
def _connect(flags: S3Flags, _variables: frozenset[tuple[str, str]], _process: int) -> S3Store:
    # botocore takes a bool, or the path of a bundle of certificates.
    verify = {"true": True, "false": False}.get(str(flags.s3_verify).lower(), flags.s3_verify)
    return S3Store(
        s3fs.S3FileSystem(
            key=flags.s3_access_key_id,
            secret=flags.s3_secret_access_key,
            token=flags.s3_session_token,
            endpoint_url=flags.s3_endpoint_url,
            use_ssl=not flags.s3_disable_ssl,
            client_kwargs={"region_name": flags.s3_region_name, "api_version": flags.s3_api_version, "verify": verify},
            config_kwargs={"retries": {"total_max_attempts": 1}},  # Its retries would multiply ours.
            max_concurrency=1,  # With more, every read first asks for the object's size.
            use_listings_cache=False,  # Other workers write to the same folders.
            skip_instance_cache=True,
        )
    )
