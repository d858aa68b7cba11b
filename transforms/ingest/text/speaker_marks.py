"""A cue's dashes, chevrons and labels, as the points where its speaker changes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gift.transforms.ingest.text.not_speech import BLANK, has_words, without_lyrics, without_sounds
from gift.transforms.ingest.text.openings import Opening, find_openings
from gift.transforms.ingest.text.sentences import starts_in_lower_case
from gift.transforms.ingest.text.speaker_labels import Label

_STRAY_COLON = re.compile(r"(?<![^\n])[ \0]*\0 ?[:：]")  # After a sound, as in `(sighs): No.`


class Mark(NamedTuple):
    """It holds from offset `at` in its cue. `key` stands for a name; a dash or `>>` has none."""

    at: int
    key: str | None


def take_marks(whole: str, labels: Sequence[Label]) -> tuple[str, list[Mark]]:
    """The cue's text with all but its speech blanked, and its marks in order."""
    text = without_sounds(whole)
    signs = [opening for opening in find_openings(text) if opening.sign]
    spans: list[Label | Opening] = [*signs, *labels]
    speech = text
    for span in spans:
        speech = speech[: span.start] + BLANK * (span.end - span.start) + speech[span.end :]
    speech = without_lyrics(_STRAY_COLON.sub(lambda colon: BLANK * len(colon[0]), speech))
    marks = [Mark(label.start, label.key) for label in labels]
    for sign in signs:
        is_labelled = any(label.end <= sign.start and not whole[label.end : sign.start].strip() for label in labels)
        if not is_labelled and _changes_speaker(sign, signs, speech):
            marks.append(Mark(sign.start, None))
    return speech, sorted(marks, key=lambda mark: (mark.at, mark.key is not None))


def _changes_speaker(sign: Opening, signs: Sequence[Opening], speech: str) -> bool:
    """The dashes of a cue tell its speakers from each other. The first may well be whoever spoke last."""
    if not sign.has_dash:
        return True
    if len(sign.sign) > 1:  # A broken sentence is taken up again.
        return False
    if has_words(speech[: sign.start]):
        return True
    is_shared = len(signs) > 1 or BLANK in speech[: sign.start].partition("\n")[0]
    return not is_shared and not starts_in_lower_case(speech[sign.end :].lstrip(f" {BLANK}"))
