"""MUStARD++: sitcom lines rated for sarcasm, and for the emotion that shows and the one that is meant."""

import html
import re

from gift.runtime.errors import InputError
from gift.schemas.cues import Cue
from gift.schemas.labels import Emotion, WordsLabel, canonical_label
from gift.schemas.names import Name
from gift.schemas.types import Evidence
from gift.transforms.elements import Annotation
from gift.transforms.ingest.importers.rows import AnnotationFile, Corpus, Imported, each_row
from gift.transforms.ingest.text.not_speech import has_words, tidy, without_sounds
from gift.transforms.ingest.text.table_rows import Row

MUSTARD = Corpus("MUStARD++ (Ray et al.), on MUStARD (Castro et al.)", "see the corpus's terms")


class Sarcasm(Name):
    SARCASTIC = "sarcastic"
    NOT_SARCASTIC = "not sarcastic"


_SARCASM = {
    **dict.fromkeys(("1", "true", "yes"), Sarcasm.SARCASTIC),
    **dict.fromkeys(("0", "false", "no"), Sarcasm.NOT_SARCASTIC),
}
# Emotions that gift's own labels lack stay the raters', as adjectives like the rest.
_ADJECTIVES = {"excitement": "excited", "frustration": "frustrated", "ridicule": "mocking"}
_EMOTIONS = {*Emotion, *_ADJECTIVES.values()}
_TOP_RATING = 9
_NAME_COLUMNS = ("KEY", "video", "SCENE")
_CONTEXT_KEY = re.compile(r"_c(_\d+)?$", re.IGNORECASE)
_LINE_ID = re.compile(r"(.+?)(?:_u)?(?:\.\w+)?", re.IGNORECASE)
_CONTEXT_FOLDERS = ["context_final", "final_context_videos"]  # MUStARD names a line's context as it names the line.
_ANYBODY = re.compile(r"(person|other)\d*|\W*", re.IGNORECASE)
_ITALICS = re.compile(r"</?[ib]>")


def mustard_plus_plus(file: AnnotationFile) -> Imported:
    """mustard++_text.csv, where unrated rows of context lead up to each line; or a copy with one row a video."""
    required = ["|".join(_NAME_COLUMNS), "Sarcasm", "Explicit_Emotion", "Implicit_Emotion"]
    return each_row(file, file.table(required), _rated_line)


def _rated_line(row: Row) -> Annotation | None:
    name = row.name(next(filter(row.has, _NAME_COLUMNS), "KEY"))
    if _CONTEXT_KEY.search(name):
        return None
    # Its raters saw and heard each clip, so their labels belong to no one modality.
    labels = [
        MUSTARD.label("scene", Cue.EMOTION, _emotion(row, "Explicit_Emotion")),
        MUSTARD.label("scene", Cue.IMPLIED_EMOTION, _emotion(row, "Implicit_Emotion")),
        MUSTARD.label("scene", Cue.SARCASM, _sarcasm(row)),
        *(_rating(row, cue) for cue in (Cue.VALENCE, Cue.AROUSAL) if row.optional(cue)),
    ]
    if has_words(quote := _spoken(row.optional("SENTENCE") or row.optional("text") or "")):
        labels.append(MUSTARD.label("words", Cue.LINE, WordsLabel.SAID, quote=quote))
    return MUSTARD.annotation(
        name, other_names=_other_names(name), not_in=_CONTEXT_FOLDERS, labels=labels, person=_speaker(row)
    )


def _other_names(name: str) -> list[str]:
    """MUStARD++ calls a line's video ID_u, and MUStARD calls it ID."""
    line_id = _LINE_ID.fullmatch(re.split(r"[/\\]", name)[-1])
    if line_id is None:
        raise InputError(f"{name!r} names no video")
    return [f"final_utterance_videos/{line_id[1]}_u", f"utterances_final/{line_id[1]}", f"{line_id[1]}_u", line_id[1]]


def _emotion(row: Row, column: str) -> str:
    label = canonical_label(row.text(column))
    label = _ADJECTIVES.get(label, label)
    if label not in _EMOTIONS:
        raise InputError(f"`{column}` should be an emotion, not {row.text(column)!r}")
    return label


def _sarcasm(row: Row) -> Sarcasm:
    text = row.text("Sarcasm")
    if label := _SARCASM.get(re.sub(r"[.,]0+$", "", text.lower())):
        return label
    raise InputError(f"`Sarcasm` should be 0 or 1, not {text!r}")


def _rating(row: Row, cue: Cue) -> Evidence:
    if not 1 <= (rating := row.whole(cue)) <= _TOP_RATING:
        raise InputError(f"`{cue}` should be between 1 and {_TOP_RATING}, not {rating}")
    return MUSTARD.label("scene", cue, f"{rating} of {_TOP_RATING}")


def _spoken(sentence: str) -> str:
    """The text comes from subtitles, with their markup. Some apostrophes in it are doubled."""
    plain = html.unescape(_ITALICS.sub("", sentence))
    return tidy(without_sounds(plain)).replace("'’", "'").lstrip("- ")


def _speaker(row: Row) -> str | None:
    """For splits only. Two shows have a Monica, and every minor part is PERSON or OTHER."""
    speaker = row.optional("SPEAKER") or ""
    if _ANYBODY.fullmatch(speaker):
        return None
    return f"mustard-{row.optional('SHOW') or ''}-{speaker}".lower()
