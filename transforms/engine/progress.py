"""Progress bars with time left, for work that runs in the process that launched it."""

import contextlib
import sys
from collections import Counter
from collections.abc import Iterator

from tqdm import tqdm

_LAYOUT = "{desc:<16}{percentage:3.0f}% {bar:20} {n_fmt}/{total_fmt}  {elapsed} gone, {remaining} left"
_TERMINAL_INTERVAL, _LOG_INTERVAL = 0.2, 15
_expected: Counter[str] = Counter()
_bars: dict[str, tqdm] = {}
_shown = False


@contextlib.contextmanager
def shown(enabled: bool = True) -> Iterator[None]:
    global _shown
    _shown = enabled
    try:
        yield
    finally:
        _shown = False
        for stage in list(_bars):
            _bars.pop(stage).close()
        _expected.clear()


def expect(stage: str, items: int = 1) -> None:
    if _shown:
        _expected[stage] += items
    if stage in _bars:
        _bars[stage].total = _expected[stage]


def begin(stage: str) -> None:
    if _shown and _expected[stage] > 0 and stage not in _bars:
        # Several bars run at once. A log cannot move its cursor, so there they share a line.
        interval, line = (_TERMINAL_INTERVAL, None) if sys.stderr.isatty() else (_LOG_INTERVAL, 0)
        _bars[stage] = tqdm(
            desc=stage, total=_expected[stage], bar_format=_LAYOUT, mininterval=interval, smoothing=0, position=line
        )


def advance(stage: str, items: int) -> None:
    if stage in _bars:
        _bars[stage].update(items)
        _close_if_done(stage)


def skip(stage: str, items: int) -> None:
    """Cached items leave the total, so that the time left follows real work alone."""
    if _shown:
        _expected[stage] -= items
    if stage in _bars:
        _bars[stage].total = _expected[stage]
        _close_if_done(stage)


def _close_if_done(stage: str) -> None:
    if _bars[stage].n >= _expected[stage]:
        _bars.pop(stage).close()
        del _expected[stage]
