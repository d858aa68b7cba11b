"""What a decoded source lacks: stretches that are damaged, gaps in its sound, and a picture that ends early."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from msgspec import Struct

from gift.runtime.errors import InputError
from gift.runtime.ffmpeg import last_complaint
from gift.runtime.text import seconds, stretch
from gift.schemas.types import Span
from gift.transforms.decode.command import chosen_sound
from gift.transforms.decode.spool import Spool
from gift.transforms.decode.stream_reports import error_times, last_frame_seconds
from gift.transforms.elements import Probe
from gift.transforms.settings import DecodeSettings

_MISSING_SECONDS, _MISSING_SHARE = 0.5, 0.02  # A stated length may be this far out.
_TRUNCATED = re.compile("partial file|ended prematurely", re.IGNORECASE)
_AT_THE_EDGE = 0.5  # Seconds. A stream that was cut out of another often opens and closes with an error.
_ONE_STRETCH = 1.0  # Seconds between errors.
_MOST_NAMED = 10
_RECENT_FRAMES = 9


class Losses(Struct, frozen=True):
    """`damage` and `gaps` are in words. `blank` is where there is no picture."""

    damage: list[str] = []
    gaps: list[str] = []
    blank: list[Span] = []


def refuse_if_cut_off(spool: Spool, probe: Probe, *, is_damaged_within: bool = False) -> None:
    is_unexplained = _is_short(spool, probe) and spool.complaints and not is_damaged_within
    if _TRUNCATED.search(spool.complaints) or (is_unexplained and spool.seconds):
        raise InputError(f"it is truncated or damaged: {_decoded_share(spool, probe)}")


def find_losses(spool: Spool, path: Path, probe: Probe, settings: DecodeSettings, timeout: float) -> Losses:
    """Of a source that has been read to its end."""
    damaged = _damaged(spool, path, probe, settings, timeout) if spool.complaints else []
    refuse_if_cut_off(spool, probe, is_damaged_within=bool(damaged))
    damage, gaps = [], []
    blank = [gap for gap in _frame_gaps(spool) if any(gap.overlap(own) > 0 for own in damaged)] if damaged else []
    if damaged:
        rest = _decoded_share(spool, probe) if _is_short(spool, probe) else "the rest is built"
        damage.append(f"it is damaged {_named(damaged)} ({last_complaint(spool.complaints, path)}); {rest}")
    silent = [gap for gap in spool.mix.gaps if gap.seconds > _MISSING_SECONDS]
    if silent := [gap for gap in silent if not any(gap.overlap(own) > 0 for own in damaged)]:
        gaps.append(f"it has no sound {_named(silent)}")
    if (end := _early_end(spool, path, probe, timeout)) is not None:
        blank.append(Span(end, spool.seconds + _MISSING_SECONDS))
        gaps.append(f"its picture ends at {seconds(end)}, and its sound at {seconds(spool.seconds)}")
    return Losses(damage, gaps, blank)


def _is_short(spool: Spool, probe: Probe) -> bool:
    stated = probe.seconds or 0
    return stated - spool.seconds > max(_MISSING_SECONDS, _MISSING_SHARE * stated)


def _decoded_share(spool: Spool, probe: Probe) -> str:
    stated = f" of {seconds(probe.seconds)}" if probe.seconds else ""
    return f"only {seconds(spool.seconds)}{stated} could be decoded"


def _damaged(spool: Spool, path: Path, probe: Probe, settings: DecodeSettings, timeout: float) -> list[Span]:
    streams = [probe.picture.index] if probe.picture else []
    if probe.sounds:
        streams.append(chosen_sound(probe, settings.audio_track).index)
    times = [time for stream in streams for time in error_times(path, stream, timeout)]
    errors = [Span(time, time) for time in times if _AT_THE_EDGE < time < spool.seconds - _AT_THE_EDGE]
    gaps = [gap for gap in _frame_gaps(spool) + spool.mix.gaps if _is_near(gap, errors)]
    return _joined(gaps + [error for error in errors if not _is_near(error, gaps)])  # A gap's times are the exact ones.


def _is_near(span: Span, others: Iterable[Span]) -> bool:
    return any(span.overlap(other) > -_ONE_STRETCH for other in others)


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if joined and span.start - joined[-1].end < _ONE_STRETCH:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def _frame_gaps(spool: Spool) -> list[Span]:
    return [Span(one, other) for one, other in itertools.pairwise(spool.times) if other - one > _MISSING_SECONDS]


def _early_end(spool: Spool, path: Path, probe: Probe, timeout: float) -> float | None:
    """The last frame stays for as long as the file says, or as those before it did. A lone still stays throughout."""
    if not probe.picture or len(spool.times) < 2 or spool.seconds - spool.times[-1] <= _MISSING_SECONDS:
        return None
    usual = float(np.diff(spool.times[-_RECENT_FRAMES:]).max())
    end = spool.times[-1] + max(usual, last_frame_seconds(path, probe.picture, timeout) or 0)
    return round(end, 3) if spool.seconds - end > _MISSING_SECONDS else None


def _named(spans: list[Span]) -> str:
    named = ", ".join(map(_stretch, spans[:_MOST_NAMED]))
    return f"{named} and in {len(spans) - _MOST_NAMED} more places" if len(spans) > _MOST_NAMED else named


def _stretch(span: Span) -> str:
    return stretch(span.start, span.end) if span.seconds else f"at {seconds(span.start)}"
