"""Tells a user's file that cannot be read from a machine that is in trouble."""

import contextlib
import errno
import os
from collections.abc import Iterator

from gift.runtime.errors import InputError

_OF_THE_MACHINE = (errno.ENOMEM, errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE)


@contextlib.contextmanager
def reading(uri: str | os.PathLike[str]) -> Iterator[None]:
    """An error that names another file, such as a missing ffprobe, is not this file's fault."""
    try:
        yield
    except OSError as error:
        if error.errno in _OF_THE_MACHINE or os.fspath(error.filename or uri) != os.fspath(uri):
            raise
        if isinstance(error, FileNotFoundError):
            raise InputError("there is no such file") from error
        raise InputError(f"it cannot be read: {error.strerror or error}") from error
