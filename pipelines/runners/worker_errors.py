"""Turns a failed job into the error that its worker raised.

The local runner keeps the exception itself. The others hand back text, each in words of its own, but with the worker's
traceback inside as Python prints it. Only that traceback is read.
"""

import errno
import logging
import re
import signal
import sqlite3
from collections.abc import Iterator

from gift.runtime.errors import BugError, GiftError, SetupError

RERUN = "Finished work is cached; run again to go on."
_DISK_FULL = f"A disk filled up. Free some space, or set TMPDIR. {RERUN}"
_USE_LESS_MEMORY = "Lower resources.memory_gb, run fewer workers, or use a larger machine."
_NO_MEMORY = f"A worker ran out of memory. {_USE_LESS_MEMORY} {RERUN}"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_FRAMES = re.compile(r"Traceback \(most recent call last\):\n(?:[ \t].*\n)+")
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
    if isinstance(error, GiftError) or not isinstance(error, Exception):
        return error
    bug = _bug(f"{type(error).__name__}: {error}")
    bug.__cause__ = error
    return bug


def killed_error(cause: signal.Signals) -> GiftError:
    """For a worker process that a signal ended."""
    if cause == signal.SIGKILL:
        return SetupError(f"A worker was killed, most likely for lack of memory. {_USE_LESS_MEMORY} {RERUN}")
    return SetupError(f"A worker was ended by {cause.name}. {RERUN}")


def submission_error(error: Exception) -> GiftError:
    _log.info("The job was not accepted", exc_info=error)
    return SetupError(f"The job could not be started: {type(error).__name__}: {_one_line(str(error))}")


def remote_error(report: str) -> GiftError:
    """`report` is what the runner says of the failed job."""
    _log.info("The job failed:\n%s", report)
    if not _FRAMES.search(report.partition(_STEP_NOTE)[0]):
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
    return _bug(original)


def _bug(raised: str) -> BugError:
    return BugError(f"A worker failed with {_one_line(raised)}. `gift -v` shows its traceback. {RERUN}")


def _last_exception(report: str) -> str:
    """`Name: message` of the error that ended the worker's step."""
    told, has_note, _ = report.partition(_STEP_NOTE)
    endings = [told[found.end() :] for found in _FRAMES.finditer(told)]
    if not has_note:  # Nothing then marks where the message ends, and the runner's own words go on.
        return endings[-1].partition("\n")[0]
    # A message may itself quote a traceback. The whole of it is told twice: by the error, and by Beam's copy.
    return next((ending for ending in endings if told.count(ending) > 1), endings[-1])


def _subclasses(kind: type[GiftError]) -> Iterator[type[GiftError]]:
    yield kind
    for subclass in kind.__subclasses__():
        yield from _subclasses(subclass)


def _one_line(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_CAUSE].rstrip(".")
