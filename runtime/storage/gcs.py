"""Google Cloud Storage, or the emulator that STORAGE_EMULATOR_HOST names, through gcsfs."""

import functools
import logging
import os
from datetime import datetime
from typing import Any

from gcsfs.core import GCSFileSystem  # The package's default class also calls a gRPC service, which emulators lack.
from gcsfs.retry import is_retriable

from gift.runtime.errors import SetupError
from gift.runtime.storage.bucket import ObjectStore, Page
from gift.runtime.storage.file_info import FileInfo

logging.getLogger("gcsfs").setLevel(logging.CRITICAL)  # It logs a traceback for each error that it then raises.


class GcsStore(ObjectStore):
    def list_page(self, bucket: str, prefix: str, size: int, token: str | None) -> Page:
        reply = self.files.call("GET", "b/{}/o", bucket, prefix=prefix, maxResults=size, pageToken=token, json_out=True)
        files = [
            FileInfo(f"gs://{bucket}/{item['name']}", int(item.get("size", 0)), self.modified(item))
            for item in reply.get("items", [])
        ]
        return Page(files, reply.get("nextPageToken"))

    def modified(self, details: dict[str, Any]) -> float:
        return datetime.fromisoformat(details["updated"]).timestamp()

    def is_transient(self, error: BaseException) -> bool:
        return is_retriable(error) or isinstance(error, ConnectionError | TimeoutError)


def gcs_store() -> GcsStore:
    """One client serves every thread of a process."""
    return _connect(os.environ.get("STORAGE_EMULATOR_HOST"), os.getpid())


@functools.cache
def _connect(emulator: str | None, _process: int) -> GcsStore:
    os.environ.setdefault("GCSFS_NO_TELEMETRY", "true")  # Its usage report probes the metadata server.
    try:
        files = GCSFileSystem(
            token="anon" if emulator else None,  # An emulator is never sent real credentials.
            use_listings_cache=False,  # Other workers write to the same folders.
            skip_instance_cache=True,
        )
    except (OSError, ValueError) as error:
        raise SetupError(f"Google Cloud's credentials cannot be used: {error}") from error
    return GcsStore(files)
