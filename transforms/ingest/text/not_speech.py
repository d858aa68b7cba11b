"""Blanks what subtitles show and nobody says. Offsets stay, so that times and marks still fit the text."""

import re

BLANK = "\0"
BRACKETED = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|（[^（）]*）|【[^【】]*】|［[^［］]*］")
_STARRED = re.compile(r"(?:^|(?<=[.!?] )|(?<=- ))\*[^*\n]{1,60}\*(?!\S)", re.MULTILINE)
_AFTER_NOTES = re.compile(r"[♪♫]+[^♪♫\n]*(?:\n ?[^\s♪♫\0][^♪♫\n]*[♪♫])?[♪♫]*")
_AFTER_HASH = re.compile(r"^[ \0]*# [^#\n]*(?:\n[^#\n\0]+ #)?#?", re.MULTILINE)  # Teletext has no note sign.


def without_sounds(text: str) -> str:
    for pattern in (BRACKETED, BRACKETED, _STARRED):  # Brackets may hold brackets.
        text = pattern.sub(_blanks, text)
    return text


def without_lyrics(text: str) -> str:
    return _AFTER_HASH.sub(_blanks, _AFTER_NOTES.sub(_blanks, text))


def tidy(text: str) -> str:
    return " ".join(text.replace(BLANK, "").split())


def has_words(text: str) -> bool:
    return any(sign.isalnum() for sign in text)


def _blanks(match: re.Match[str]) -> str:
    return BLANK * len(match[0])
