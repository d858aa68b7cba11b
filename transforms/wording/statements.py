"""Puts a piece of evidence into words."""

from collections.abc import Sequence

from gift.runtime.text import quoted, seconds
from gift.schemas.cues import AFFECT_CUES, Cue
from gift.schemas.types import Evidence, Modality, Timed
from gift.transforms.wording import phrases

_TEMPLATES: dict[tuple[Modality, str], list[str]] = {
    ("face", Cue.EMOTION): phrases.FACE,
    ("face", Cue.SENTIMENT): phrases.FACE,
    ("face", Cue.HEAD): phrases.HEAD,
    **{("face", cue): phrases.DOING for cue in (Cue.NOD, Cue.HEAD_SHAKE, Cue.LAUGH)},
    ("face", Cue.GAZE): phrases.GAZE,
    ("voice", Cue.EMOTION): phrases.VOICE,
    ("voice", Cue.SENTIMENT): phrases.VOICE,
    ("voice", Cue.AROUSAL): phrases.VOICE,
    ("voice", Cue.TURN): phrases.TURN,
    ("voice", Cue.PAUSE): phrases.PAUSE,
    ("words", Cue.LINE): phrases.LINE,
    ("words", Cue.KEY_WORD): phrases.KEY_WORD,
    ("sound", Cue.CAPTION): phrases.SOUND_CAPTION,
    ("sound", Cue.EVENT): phrases.SOUND,
    ("scene", Cue.SETTING): phrases.SETTING,
    ("scene", Cue.ACTION): phrases.ACTION,
    ("scene", Cue.CROWD): phrases.CROWD,
}


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def sentence(text: str) -> str:
    ended = text.rstrip('”"').endswith((".", "!", "?", "。", "！", "？"))
    return f"{text[:1].upper()}{text[1:]}{'' if ended else '.'}"


def between(span: Timed, wording: str = phrases.WHEN[0]) -> str:
    return wording.format(start=seconds(span.start), end=seconds(span.end))


def clauses(item: Evidence, who: str) -> list[str]:
    """The ways to state the evidence, without its time. The first is the plainest."""
    cue = phrases.CUE_NOUNS.get(item.label) or phrases.PROSODY.get(item.label) or item.cue
    quote = quoted(item.label if item.cue == Cue.KEY_WORD else item.quote or "")
    slots = {"who": who, "label": item.label, "a_label": _with_article(item.label), "cue": cue, "quote": quote}
    return [template.format(**slots) for template in _templates(item)]


def plain_statement(item: Evidence, who: str, *, is_timed: bool = True) -> str:
    """How a model is told of the evidence, whether it is to write from it or to judge by it."""
    clause = clauses(item, who)[0]
    return sentence(f"{between(item)}, {clause}" if is_timed else clause)


def noun_phrase(line_or_sound: Evidence) -> str:
    if line_or_sound.quote:
        return f"the words {quoted(line_or_sound.quote)}"
    return f"the {line_or_sound.label}"


def _templates(item: Evidence) -> list[str]:
    if own := _TEMPLATES.get((item.modality, item.cue)):
        return own
    if item.modality == "scene" and item.cue == Cue.ABSENCE and item.label in phrases.ABSENCE:
        return phrases.ABSENCE[item.label]
    if item.cue in AFFECT_CUES:
        return phrases.WORDS if item.modality == "words" and item.quote else phrases.OVERALL
    if item.label in phrases.CUE_NOUNS:
        return phrases.FACE_CUE
    if item.label in phrases.PROSODY:
        return phrases.VOICE_CUE
    # Whatever a user's own perceiver reports.
    return ["the {cue} of {who} is {label}" if item.person else "the {cue} is {label}"]


def _with_article(word: str) -> str:
    return f"{'an' if word[:1] in 'aeiou' else 'a'} {word}"
