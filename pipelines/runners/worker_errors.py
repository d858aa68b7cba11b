"""Turns a failed job into the error that its worker raised.

The local runner keeps the exception itself. The others hand back text, each in words of its own, but with the worker's
traceback inside as Python prints it. Only that traceback is read.
"""

import errno
import logging
import sqlite3
from collections.abc import Iterator

from gift.runtime.errors import GiftError, SetupError

RERUN = "Finished work is cached; run again to go on."
_DISK_FULL = f"A disk filled up. Free some space, or set TMPDIR. {RERUN}"
_NO_MEMORY = f"A worker ran out of memory. Give it more, or run fewer at once. {RERUN}"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_TRACEBACK = "Traceback (most recent call last):"
_STEP_NOTE = " [while running '"  # Beam's SDK adds this to a step's error, on every runner.
_LONGEST_CAUSE = 400
_log = logging.getLogger("gift")


def local_error(error: BaseException) -> BaseException:
    _log.info("The pipeline failed", exc_info=error)
    while _STEP_NOTE in str(error) and error.__context__:  # Beam raises a copy that names the step.
        error = error.__context__
    if isinstance(error, MemoryError):
        return SetupError(_NO_MEMORY)
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return SetupError(_DISK_FULL)
    if isinstance(error, sqlite3.OperationalError) and error.sqlite_errorcode == sqlite3.SQLITE_FULL:
        return SetupError(_DISK_FULL)
    return error


def submission_error(error: Exception) -> GiftError:
    _log.info("The job was not accepted", exc_info=error)
    return SetupError(f"The job could not be started: {type(error).__name__}: {_one_line(str(error))}")


def remote_error(report: str) -> GiftError:
    """`report` is what the runner says of the failed job."""
    _log.info("The job failed:\n%s", report)
    if _TRACEBACK not in report:
        return SetupError(
            f"The job failed with no error from gift; a worker may have been killed, or run out of memory. {RERUN} "
            f"The runner says: {_one_line(report)}"
        )
    raised = _last_exception(report)
    name, _, message = raised.partition(": ")
    for kind in _subclasses(GiftError):
        if name == f"{kind.__module__}.{kind.__qualname__}":
            return kind(message)
    # Where Beam cannot copy an error, it raises a RuntimeError that quotes it.
    original = raised.removeprefix("RuntimeError: ")
    if original.partition(":")[0].endswith("MemoryError"):
        return SetupError(_NO_MEMORY)
    if original.startswith(tuple(f"OSError: [Errno {number}]" for number in _NO_ROOM)):
        return SetupError(_DISK_FULL)
    return GiftError(f"A worker failed with {_one_line(original)}. `gift -v` shows its traceback. {RERUN}")


def _last_exception(report: str) -> str:
    """`Name: message`, which follows the indented frames of the last traceback."""
    lines = report.rpartition(_TRACEBACK)[2].splitlines()
    start = next((number for number, line in enumerate(lines) if line[:1].strip()), None)
    if start is None:
        return "an error whose traceback was cut short"
    whole, has_note, _ = "\n".join(lines[start:]).partition(_STEP_NOTE)
    return whole if has_note else lines[start]


def _subclasses(kind: type[GiftError]) -> Iterator[type[GiftError]]:
    yield kind
    for subclass in kind.__subclasses__():
        yield from _subclasses(subclass)


def _one_line(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_CAUSE].rstrip(".")
