"""Users' text stays text: a transcript or a file name must not steer the terminal."""

import re

# Control characters but the line feed, Unicode's line breaks, and the marks that reorder the text after them.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def escaped(text: str) -> str:
    """The escapes are JSON's, so JSON keeps its meaning."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def on_one_line(text: str) -> str:
    return escaped(text).replace("\n", "\\n")
