"""One spelling for each emotion, whichever corpus or model it came from."""

_SPELLINGS = {
    "happy": "happiness joy joyful hap",
    "sad": "sadness",
    "angry": "anger ang",
    "fearful": "fear fea scared afraid",
    "disgusted": "disgust dis",
    "surprised": "surprise sur",
    "neutral": "neu",
    "contemptuous": "contempt",
}
_CANONICAL = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_VALENCE = {"happy": 1, "positive": 1, "neutral": 0, "calm": 0}
_VALENCE |= dict.fromkeys(("sad", "angry", "fearful", "disgusted", "contemptuous", "negative"), -1)


def canonical_label(label: str) -> str:
    plain = " ".join(label.replace("_", " ").lower().split())
    return _CANONICAL.get(plain, plain)


def valence(label: str) -> int | None:
    """1, 0 or -1; None where it could go either way, as surprise can."""
    return _VALENCE.get(label)
