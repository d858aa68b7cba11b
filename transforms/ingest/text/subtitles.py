"""Spoken text with its times, from SRT, WebVTT (rolling captions too) and ASS."""

import html
import re
import warnings
from collections.abc import Iterator

from gift.runtime.errors import InputError
from gift.transforms.elements import SubtitleLine

SUBTITLE_SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")
_TIME = r"(?:\d{1,4}:)?\d{1,3}:\d{1,2}(?:[.,:]\d{1,6})?"
_TIMING = re.compile(rf"^[ \t]*({_TIME})[ \t]*[-–—]{{1,2}}>[ \t]*({_TIME}).*$", re.MULTILINE)
_INLINE_TIME = re.compile(rf"<({_TIME})>")
_MARKUP = re.compile(r"<rt>.*?</rt>|</?[a-zA-Z][^<>]{0,200}>|\{\\[^{}]*\}")
_NOT_SPEECH = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|（[^（）]*）|[♪♫][^♪♫]*[♪♫]?|^\s*(?:>>|[-–—])\s*")
_SPEAKER_NAME = re.compile(r"^\s*[A-Z][A-Z0-9 .'#]{1,24}:\s+")


def parse_subtitles(text: str) -> list[SubtitleLine]:
    is_ass = re.search(r"^\s*\[(script info|events)\]", text, re.IGNORECASE | re.MULTILINE)
    cues = [
        SubtitleLine(cue.start, cue.end, _spoken(cue.text))
        for cue in (_ass_cues(text) if is_ass else _arrow_cues(text))
    ]
    return sorted({cue for cue in cues if cue.text and cue.end >= cue.start}, key=lambda c: (c.start, c.end, c.text))


def _ass_cues(text: str) -> Iterator[SubtitleLine]:
    import pysubs2

    try:
        with warnings.catch_warnings(action="ignore"):
            events = pysubs2.SSAFile.from_string(text, format_="ass").events
            spoken = [event for event in events if not (event.is_comment or event.is_drawing)]
    except Exception as error:  # pysubs2 lets through whatever its parsing raised.
        raise InputError(f"it is not valid ASS: {error}") from error
    for event in spoken:
        yield SubtitleLine(event.start / 1000, event.end / 1000, event.plaintext)


def _arrow_cues(text: str) -> Iterator[SubtitleLine]:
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


def _unrolled(cues: list[tuple[float, float, list[str]]]) -> Iterator[SubtitleLine]:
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
        repeated = max(repeats, default=0) if rolling and start - shown_until < 0.1 else 0
        shown, shown_until = plain, end
        pieces = _INLINE_TIME.split("\n".join(lines[repeated:]))
        times = [start, *(min(max(_seconds(time), start), end) for time in pieces[1::2]), end]
        for piece, begins, ends in zip(pieces[::2], times, times[1:], strict=False):
            yield SubtitleLine(begins, ends, piece)


def _seconds(time: str) -> float:
    parts = re.split("[.,:]", time)
    fraction = float(f"0.{parts.pop()}") if re.search("[.,]", time) or len(parts) == 4 else 0.0
    return round(sum(int(part) * 60**place for place, part in enumerate(reversed(parts))) + fraction, 3)


def _plain(line: str) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", _INLINE_TIME.sub("", line))).split())


def _spoken(text: str) -> str:
    lines = (_SPEAKER_NAME.sub("", _NOT_SPEECH.sub("", _plain(line))) for line in text.split("\n"))
    return " ".join(_NOT_SPEECH.sub("", " ".join(lines)).split())
