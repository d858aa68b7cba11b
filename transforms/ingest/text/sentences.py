"""Where a subtitle's sentences end."""

import re
from collections.abc import Sequence

_TITLES = "mr mrs ms mx dr dra prof st sr sra srta jr mme sgt lt capt cpt col gen maj det insp sen rep gov rev hon pres"
_TITLES += " sec supt asst assoc inc"
_NOT_AFTER_TITLE = "".join(rf"(?<!\b{title})" for title in _TITLES.split())
_NOT_AFTER_INITIAL = r"(?<!(?<![\w'’])(?-i:[A-HJ-Z]))"
_NOT_IN_NUMBER = r"(?!(?<=\bno)\.[ ]\d)"  # As in `Guard No. 2:`.
_FULL_STOP = rf"(?=\.)(?i:{_NOT_AFTER_TITLE}{_NOT_AFTER_INITIAL}{_NOT_IN_NUMBER})\."
SENTENCE_END = rf"(?:{_FULL_STOP}|[!?…。！？؟।])[\"'”’»」)]*"
_ENDS_SENTENCE = re.compile(rf"{SENTENCE_END}$")
_TRAILS_OFF = ("...", "…", "-", "–", "—")
_LEAST_PUNCTUATED_SHARE = 0.15
LONGEST_PAUSE = 2.0  # Seconds, within one sentence.


def is_punctuated(texts: Sequence[str]) -> bool:
    """Automatic captions often are not, and then nothing shows that a sentence runs on."""
    return sum(bool(_ENDS_SENTENCE.search(text)) for text in texts) >= _LEAST_PUNCTUATED_SHARE * len(texts)


def runs_on(before: str, after: str) -> bool:
    if before.endswith(_TRAILS_OFF):
        return after.startswith(_TRAILS_OFF) or starts_in_lower_case(after)
    return not _ENDS_SENTENCE.search(before)


def starts_in_lower_case(text: str) -> bool:
    return text.lstrip(".…")[:1].islower()
