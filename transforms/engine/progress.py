"""Progress bars with time left, for work that runs in the process that launched it."""

import contextlib
import sys
from collections import Counter
from collections.abc import Iterator

from tqdm import tqdm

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


def expect(stage: str) -> None:
    if _shown:
        _expected[stage] += 1


def advance(stage: str, *, cached: bool) -> None:
    """Cached items leave the total, so that the time left follows real work alone."""
    if not _shown:
        return
    if cached:
        _expected[stage] -= 1
    else:
        bar = begin(stage)
        assert bar is not None
        bar.update()
    if stage in _bars:
        _bars[stage].total = _expected[stage]
        if _bars[stage].n >= _expected[stage]:
            _bars.pop(stage).close()


def begin(stage: str) -> tqdm | None:
    if _shown and stage not in _bars:
        layout = "{desc:<16}{percentage:3.0f}% {bar:20} {n_fmt}/{total_fmt}  {elapsed} gone, {remaining} left"
        interval = 0.2 if sys.stderr.isatty() else 15
        _bars[stage] = tqdm(desc=stage, total=_expected[stage], bar_format=layout, mininterval=interval, smoothing=0)
    return _bars.get(stage)
