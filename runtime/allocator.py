"""Tunes glibc's allocator. Elsewhere these do nothing."""

import contextlib
import ctypes

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -2, -3, -8
_LARGEST_REUSED = 32 << 20


def reuse_large_blocks(cores: int) -> None:
    """Else each frame and each layer's output would be fresh pages, which the system must first clear."""
    with contextlib.suppress(OSError, AttributeError):
        libc = ctypes.CDLL("libc.so.6")
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_REUSED)
        libc.mallopt(_M_TOP_PAD, _LARGEST_REUSED)
        libc.mallopt(_M_ARENA_MAX, cores)  # Each arena keeps its own free blocks.


def trim() -> None:
    """Gives freed memory back to the system."""
    with contextlib.suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)
