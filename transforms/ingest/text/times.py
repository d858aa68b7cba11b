"""Times as people write them."""

import math
import re

from gift.runtime.errors import InputError

_NUMBER = r"\d+(?:\.\d*)?|\.\d+"
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:\.\d+)?)")
_UNITS = re.compile(rf"(?:({_NUMBER})h)?(?:({_NUMBER})m(?:in)?)?(?:({_NUMBER})(?:s|secs?|seconds?))?(?:({_NUMBER})ms)?")
BLANKS = {"", "na", "n/a", "nan", "null", "none", "-", "#n/a", "<na>"}


def parse_time(value: object) -> float | None:
    """Seconds from 75.5, "75,5", "1:15.5", "00:01:15,500" or "1m15.5s"; None for a blank."""
    text = "" if value is None else re.sub(r"\s", "", str(value)).lower().lstrip("'")
    if text in BLANKS:
        return None
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise InputError(f"the time {value!r} could be {text.replace(',', '')} or {text.replace(',', '.')} seconds")
    text = text.replace(",", ".")
    if clock := _CLOCK.fullmatch(text):
        seconds = sum(float(part or 0) * unit for part, unit in zip(clock.groups(), (3600, 60, 1), strict=True))
    elif units := _UNITS.fullmatch(text):
        seconds = sum(float(part or 0) * unit for part, unit in zip(units.groups(), (3600, 60, 1, 1e-3), strict=True))
    elif re.fullmatch(rf"\+?(?:{_NUMBER})(?:e[+-]?\d+)?", text):
        seconds = float(text)
    else:
        seconds = math.inf
    if not math.isfinite(seconds):
        raise InputError(f"{value!r} is not a time; write seconds (75.5) or a clock time (1:15.5)")
    return round(seconds, 3)
