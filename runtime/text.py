"""How words and times are written, in records and in prompts."""

import re
from collections.abc import Iterable

# Thai, Lao, Burmese, Japanese and Chinese.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"


def join_words(words: Iterable[str]) -> str:
    return re.sub(f"(?<=[{UNSPACED}]) | (?=[{UNSPACED}]|-\\w)", "", " ".join(words))


def split_words(text: str) -> list[str]:
    return re.findall(rf"[{UNSPACED}][，。！？、]*|[^\s{UNSPACED}]+", text)


def plain_words(text: str) -> list[str]:
    """Lower-case words without punctuation, for comparing texts."""
    return re.findall(rf"(?=\w)[{UNSPACED}]|[^\W{UNSPACED}]+(?:'[^\W{UNSPACED}]+)?", text.casefold().replace("’", "'"))


def seconds(time: float) -> str:
    return f"{time:.1f} s"


def stretch(start: float, end: float) -> str:
    return f"from {seconds(start)} to {seconds(end)}"


def quoted(text: str) -> str:
    """Curly quotes mark users' text in a record, so any inside it become straight."""
    return "“" + re.sub("[“”]", '"', text).strip().rstrip(",;，") + "”"
