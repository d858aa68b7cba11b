"""Holds a language model's output to a JSON Schema."""

import functools
from collections.abc import Mapping
from typing import Any

import llguidance
import llguidance.hf
import llguidance.numpy
import torch
from torch import Tensor


@functools.lru_cache(maxsize=1)
def _vocabulary(tokenizer: Any, size: int) -> llguidance.LLTokenizer:
    return llguidance.hf.from_tokenizer(tokenizer, n_vocab=size)


class SchemaGuide:
    """A logits processor, for one reply."""

    def __init__(self, tokenizer: Any, vocabulary_size: int, schema: Mapping[str, Any]) -> None:
        # With free whitespace, a small model may write nothing else.
        layout: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        grammar = llguidance.LLMatcher.grammar_from_json_schema(dict(schema), defaults=layout)
        self._matcher = llguidance.LLMatcher(_vocabulary(tokenizer, vocabulary_size), grammar)
        self._mask = llguidance.numpy.allocate_token_bitmask(1, vocabulary_size)
        self._has_begun = False

    @property
    def is_whole(self) -> bool:
        return self._matcher.is_accepting()

    def __call__(self, tokens: Tensor, scores: Tensor) -> Tensor:
        if self._has_begun:
            self._matcher.consume_token(int(tokens[0, -1]))
        self._has_begun = True
        llguidance.numpy.fill_next_token_bitmask(self._matcher, self._mask)
        allowed = scores.float().cpu().numpy().copy()
        llguidance.numpy.apply_token_bitmask_inplace(allowed, self._mask)
        return torch.from_numpy(allowed).to(scores.device)
