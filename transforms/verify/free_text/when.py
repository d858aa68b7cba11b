"""The stretch of time that a clause names."""

import re
from typing import NamedTuple

from gift.schemas.types import Span, Timed
from gift.transforms.wording.terms import times_in

_NUMBER = r"(?:\d+:\d\d(?:\.\d+)?|\d+(?:\.\d+)?(?:[ -]?(?:s|secs?|seconds?)\b)?)"
_ABOUT = r"(?:about |around |roughly )?"
_STATED = re.compile(
    rf"\b(?:(?:from|between) {_ABOUT}{_NUMBER} ?(?:to|and|until|-|–) ?{_ABOUT}{_NUMBER}"
    rf"|(?:at|around|about|near|roughly) {_ABOUT}(?:the )?{_NUMBER}(?: mark| in(?:to the \w+)?\b)?)"
)
_OF_IT = r"(?: of the (?:clip|video|scene|conversation|exchange|interview))?"
_AT = r"(?:right )?(?:at|near|in|towards?|by) the (?:very )?"
_START = re.compile(
    rf"\b(?:{_AT}(?:start|beginning|outset){_OF_IT}|early on"
    r"|(?:for|in|during) the (?:first|opening) (?:few|several) seconds|early in the \w+|at first|initially)\b"
)
_END = re.compile(rf"\b(?:{_AT}(?:end|(?:last|final) (?:seconds?|moments?|shot)){_OF_IT}|late in the \w+)\b")
_HALF = re.compile(rf"\b(?:in|during|for|through) the (?P<which>first|second) half{_OF_IT}\b")
_THROUGHOUT = re.compile(
    r"\b(?:throughout(?: the \w+)?"
    r"|(?:for |through |during )?(?:the (?:whole|entire)|(?:most|much|all) of the) (?:time|clip|video|scene))\b"
)
_ANY_TIME = re.compile(
    r"\b(?:at (?:one|some|any) point|(?:in|during) (?:the|this) (?:clip|video|scene|exchange|conversation|interview)"
    r"|at all|at times)\b"
)
_AROUND_SECONDS = 0.75
_SHARE_AT_AN_EDGE, _LEAST_EDGE_SECONDS = 0.25, 2.5


class When(NamedTuple):
    span: Span
    is_filled: bool = False  # What is claimed must last for most of it.


def without_time(text: str, whole: Timed) -> tuple[str, When | None]:
    edge = max(_LEAST_EDGE_SECONDS, _SHARE_AT_AN_EDGE * whole.seconds)
    when = None
    if (match := _STATED.search(text)) and (times := times_in(match[0].replace("-sec", " sec"))):
        slack = _AROUND_SECONDS if len(times) == 1 else 0
        when = When(Span(max(0.0, min(times) - slack), max(times) + slack), len(times) > 1)
    elif match := _START.search(text):
        when = When(Span(whole.start, whole.start + edge))
    elif match := _END.search(text):
        when = When(Span(max(whole.start, whole.end - edge), whole.end))
    elif match := _HALF.search(text):
        middle = whole.start + whole.seconds / 2
        when = When(Span(whole.start, middle) if match["which"] == "first" else Span(middle, whole.end))
    elif match := _THROUGHOUT.search(text):
        when = When(Span(whole.start, whole.end), is_filled=True)
    if match and when:
        text = f"{text[: match.start()]} {text[match.end() :]}"
    return " ".join(_ANY_TIME.sub(" ", text).split()).strip(" ,"), when
