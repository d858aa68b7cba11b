"""Timed text without its markup, from SRT, WebVTT (rolling captions too) and ASS."""

import html
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from gift.runtime.errors import InputError

_TIME = r"(?:\d{1,4}:)?\d{1,3}:\d{1,2}(?:[.,:]\d{1,6})?"
_TIMING = re.compile(rf"^[ \t]*({_TIME})[ \t]*[-–—]{{1,2}}>[ \t]*({_TIME}).*$", re.MULTILINE)
_INLINE_TIME = re.compile(rf"<({_TIME})>")
_VOICE = re.compile(r"<v(?:\.[^\s<>]+)?[ \t]+([^<>\n]{1,200})>", re.IGNORECASE)
_TIME_OR_VOICE = re.compile(f"{_INLINE_TIME.pattern}|{_VOICE.pattern}", re.IGNORECASE)
# A tag's name is followed by classes or by attributes with values, so `a<b so c>d` is speech.
_TAG = r"</?[a-z][\w:-]{0,30}(?:\.[^\s<>]{1,200})?(?:[ \t]+[\w:-]+[ \t]*=[^<>]{0,200})?[ \t]*/?>"
_MARKUP = re.compile(rf"<rt>.{{0,200}}?</rt>|<lang[ .][^<>]{{0,200}}>|{_TAG}|\{{\\[^{{}}]*\}}", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_DIRECTION_SIGNS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_LONGEST_CUE = 20_000  # Characters: about twenty minutes of speech.
_ROLLING_GAP = 0.1  # Seconds.
_NO_ACTOR = re.compile(r"default|ntp|n/?a|none|signs?|text|title|[\W_]*", re.IGNORECASE)  # What editors fill in.


class SubtitleCue(NamedTuple):
    """`times` and `voices` are what its markup says, each from an offset in `text` on."""

    start: float
    end: float
    text: str
    times: tuple[tuple[int, float], ...] = ()
    voices: tuple[tuple[int, str], ...] = ()


def read_cues(text: str) -> list[SubtitleCue]:
    """In time order."""
    is_ass = re.search(r"^\s*\[(script info|events)\]", text, re.IGNORECASE | re.MULTILINE)
    cues = dict.fromkeys(_ass_cues(text) if is_ass else _arrow_cues(text))
    return sorted((cue for cue in cues if cue.text.strip() and cue.end >= cue.start), key=lambda cue: cue.start)


def _ass_cues(text: str) -> Iterator[SubtitleCue]:
    import pysubs2

    try:
        with warnings.catch_warnings(action="ignore"):
            events = pysubs2.SSAFile.from_string(text, format_="ass").events
            spoken = [event for event in events if not (event.is_comment or event.is_drawing)]
    except Exception as error:  # pysubs2 lets through whatever its parsing raised.
        raise InputError(f"it is not valid ASS: {error}") from error
    for event in spoken:
        cue = _cue(event.start / 1000, event.end / 1000, event.plaintext)
        actor = event.name.strip()
        yield cue if _NO_ACTOR.fullmatch(actor) else cue._replace(voices=((0, actor), *cue.voices))


def _arrow_cues(text: str) -> Iterator[SubtitleCue]:
    timings = list(_TIMING.finditer(text))
    if not timings and not text.lstrip().upper().startswith("WEBVTT"):
        raise InputError("it has no timed lines such as 00:00:01,000 --> 00:00:02,000")
    if len(timings) < len(arrows := list(re.finditer(r"^.*\d[ \t]*-->.*$", text, re.MULTILINE))):
        unread = next(arrow[0] for arrow in arrows if not _TIMING.match(arrow[0]))
        raise InputError(f"the times in {unread.strip()[:60]!r} cannot be read; write 00:00:01,000 --> 00:00:02,000")
    cues = []
    for timing, following in zip(timings, [*timings[1:], None], strict=False):
        body = text[timing.end() : following.start() if following else None]
        if following:  # The line just above a timing, after a blank one, is that cue's number or name.
            body = re.sub(r"\n[ \t]*\n[^\n]+\n\Z|\n[ \t]*\d+[ \t]*\n\Z", "\n", body)
        body = re.split(r"\n\s*\n(?:NOTE|STYLE|REGION)\b", body)[0]
        cues.append((_seconds(timing[1]), _seconds(timing[2]), [line for line in body.split("\n") if line.strip()]))
    yield from _unrolled(cues)


def _unrolled(cues: list[tuple[float, float, list[str]]]) -> Iterator[SubtitleCue]:
    """Rolling captions repeat the last lines at the top of the next cue; each line is kept once."""
    shown: list[str] = []
    shown_until = -1.0
    rolling = any(
        len(lines) > 1 and _plain(lines[0]) == _plain(before[-1])
        for (_, _, before), (_, _, lines) in zip(cues, cues[1:], strict=False)
        if before
    ) or any(_INLINE_TIME.search("".join(cue[2])) for cue in cues)
    for start, end, lines in cues:
        plain = [_plain(line) for line in lines]
        repeats = [n for n in range(1, len(plain) + 1) if shown[-n:] == plain[:n]]
        repeated = max(repeats, default=0) if rolling and start - shown_until < _ROLLING_GAP else 0
        shown, shown_until = plain, end
        yield _cue(start, end, _open_voice("".join(lines[:repeated])) + "\n".join(lines[repeated:]))


def _open_voice(marked_up: str) -> str:
    """The voice tag that still holds at its end, if any."""
    tags = [tag[0] for tag in _VOICE.finditer(marked_up.rpartition("</v>")[2])]
    return tags[-1] if tags else ""


def _cue(start: float, end: float, marked_up: str) -> SubtitleCue:
    if len(marked_up) > _LONGEST_CUE:
        raise InputError(f"its cue at {start:.1f} s has over {_LONGEST_CUE:,} characters; split it into timed lines")
    first, *rest = _TIME_OR_VOICE.split(marked_up)
    text, times, voices = _without_markup(first), [(0, start)], []
    for time, voice, piece in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if time:
            times.append((len(text), min(max(_seconds(time), times[-1][1]), end)))
        else:
            voices.append((len(text), html.unescape(voice)))
        text += _without_markup(piece)
    return SubtitleCue(start, end, text, tuple(times[1:]), tuple(voices))


def _seconds(time: str) -> float:
    parts = re.split("[.,:]", time)
    fraction = float(f"0.{parts.pop()}") if re.search("[.,]", time) or len(parts) == 4 else 0.0
    return round(sum(int(part) * 60**place for place, part in enumerate(reversed(parts))) + fraction, 3)


def _without_markup(marked_up: str) -> str:
    text = html.unescape(_MARKUP.sub("", _LINE_BREAK.sub("\n", marked_up)))
    return re.sub(r"[^\S\n]+", " ", _DIRECTION_SIGNS.sub("", text))


def _plain(line: str) -> str:
    return " ".join(_without_markup(_TIME_OR_VOICE.sub("", line)).split())
