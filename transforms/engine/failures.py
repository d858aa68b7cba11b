"""A bad file costs one line. A broken set-up, lack of memory or a bug stops the run."""

import errno
import logging
import sys
import traceback
from collections.abc import Callable, Iterable
from typing import TypeVar

from msgspec.structs import replace

from gift.runtime.errors import BugError, GiftError, InputError, SetupError
from gift.schemas.types import Failure
from gift.transforms.engine import counters
from gift.transforms.engine.notices import Notice

T = TypeVar("T")


def failure(uri: str, stage: str, error: object) -> Failure:
    return reported(Failure(uri, stage, str(error)))


def reported(line: Failure) -> Failure:
    """Counted, and in text that can be stored. It may be a notice."""
    if not isinstance(line, Notice):
        counters.count(line.stage, "failures")
    readable = line.source_uri.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return replace(line, source_uri=readable, error=line.error.encode(errors="replace").decode())


def guarded(uri: str, stage: str, work: Callable[[], Iterable[T]], where: str = "") -> list[T | Failure]:
    """What `work` gives, or one failure. `where` names the part of the file."""
    try:
        return list(work())
    except InputError as error:
        return [failure(uri, stage, f"{where}: {error}" if where else error)]
    except GiftError:
        raise
    except Exception as error:
        logging.getLogger("gift").info("%s failed on %s", stage, uri, exc_info=True)
        raise _reason_to_stop(error, stage, f"{uri}, {where}" if where else uri) from error


def is_out_of_memory(error: BaseException) -> bool:
    torch = sys.modules.get("torch")
    if isinstance(error, MemoryError) or (torch and isinstance(error, torch.OutOfMemoryError)):
        return True
    return isinstance(error, OSError) and error.errno == errno.ENOMEM


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _reason_to_stop(error: Exception, stage: str, subject: str) -> GiftError:
    if is_out_of_memory(error):
        return SetupError(
            f"Memory ran out during {stage}, on {subject}. Lower resources.memory_gb so that less is loaded at once, "
            "or use a larger machine, and run again; finished work is kept."
        )
    if is_disk_full(error):
        return SetupError(f"The disk filled up during {stage}. Free some space and run again.")
    cause = " ".join(f"{type(error).__name__}: {error}".split())
    if isinstance(error, ImportError):
        return SetupError(f"{stage} cannot run here: {cause}")
    place = traceback.extract_tb(error.__traceback__)[-1]
    return BugError(
        f"{stage} met an error in its code, on {subject}: {cause} ({place.filename}, line {place.lineno}). "
        "Finished work is kept; `gift -v` shows the whole trace."
    )
