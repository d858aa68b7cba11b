"""How well each spoken line matches a question: by being quoted, by sharing rare words, or by meaning."""

import math
from collections.abc import Sequence

import numpy as np

from gift.runtime.text import plain_words
from gift.transforms.elements import Utterance
from gift.transforms.wording.terms import quotes_in, stems

_RARITY_SCALE = 2
_SHORTEST_PART_OF_A_QUOTE = 9  # Characters; a shorter line could be within a quote by chance.
_LOOSEST_MATCH = 0.15
_SHARPNESS = 3
_CHANCE_MATCH = 0.45


def line_matches(lines: Sequence[Utterance], text: str, cosines: np.ndarray, *, on_speech: bool) -> list[float]:
    asked, quotes = stems(text), [_plain(quote) for quote in quotes_in(text)]
    said = [stems(line.text) for line in lines]
    matches = []
    for line, own, cosine in zip(lines, said, cosines, strict=True):
        rarity = sum(1 / sum(stem in other for other in said) for stem in own & asked)
        by_quote = 1.0 if _is_quoted(_plain(line.text), quotes) else 0.0
        matches.append(max(by_quote, 1 - math.exp(-rarity / _RARITY_SCALE), float(cosine)))
    best = max(matches, default=0.0)
    if on_speech and best > _LOOSEST_MATCH:  # Some line is meant, so the likeliest counts in full.
        return [(match / best) ** _SHARPNESS for match in matches]
    return [max(0.0, (match - _CHANCE_MATCH) / (1 - _CHANCE_MATCH)) for match in matches]


def _is_quoted(line: str, quotes: Sequence[str]) -> bool:
    if any(f" {quote} " in f" {line} " for quote in quotes if quote):
        return True
    return len(line) >= _SHORTEST_PART_OF_A_QUOTE and any(f" {line} " in f" {quote} " for quote in quotes)


def _plain(text: str) -> str:
    return " ".join(plain_words(text))
