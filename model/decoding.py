"""Gets answers from VEGAS: in its own words, or as a choice among options."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import torch

from gift.model.example import Example
from gift.model.vegas import Selection, Vegas

_SENTENCE = re.compile(r"(?:“[^”]*”|[^“])+?(?:[.!?。]|(?<=[.!?]”))(?=\s)", re.DOTALL)
_SHORT_ROUND, _SHORT_ROUNDS, _LONG_ROUNDS = 6, 4, 2  # People do say "no, no, no".


class Generated(NamedTuple):
    text: str
    selection: Selection
    is_cut: bool  # It reached `model.response_tokens`.


@torch.no_grad()
def generate_answer(model: Vegas, example: Example) -> Generated:
    """Greedy. It ends where it starts to repeat itself."""
    backbone, prompt = model.backbone, model.prompt(example)
    end = backbone.template_tokens(backbone.template.end)[-1]

    def text_of(tokens: list[int]) -> str:
        return backbone.tokenizer.decode(tokens, skip_special_tokens=True).strip()

    tokens: list[int] = []
    inputs, cache = prompt.embeddings, None
    for _ in range(model.sizes.response_tokens):
        output = model.llm(inputs_embeds=inputs[None], cache=cache, use_cache=True)
        token = int(model.head(output.last_hidden_state[0, -1]).argmax())
        text = before_repeated_sentence(text_of(tokens) + " " * (token == end))
        if text is not None or token == end:
            return Generated(text or text_of(tokens), prompt.selection, False)
        tokens.append(token)
        if repeated := repeated_tail(tokens):
            return Generated(text_of(tokens[:-repeated]), prompt.selection, False)
        inputs, cache = backbone.embed([token]), output.cache
    return Generated(text_of(tokens), prompt.selection, True)


def before_repeated_sentence(text: str) -> str | None:
    """None if no whole sentence repeats an earlier one. A loop often counts its times up, so numbers are ignored."""
    seen = set()
    for sentence in _SENTENCE.finditer(text):
        if (wording := re.sub(r"[\d.\s]+", " ", sentence[0]).strip()) in seen:
            return text[: sentence.start()].strip()
        seen.add(wording)
    return None


def repeated_tail(tokens: Sequence[int]) -> int:
    """How many of the last tokens only go round the ones before them again."""
    for length in range(1, len(tokens) // _LONG_ROUNDS + 1):
        rounds = _SHORT_ROUNDS if length <= _SHORT_ROUND else _LONG_ROUNDS
        if list(tokens[-length * rounds :]) == list(tokens[-length:]) * rounds:
            return length * (rounds - 1)
    return 0


@torch.no_grad()
def choose_option(model: Vegas, example: Example, answers: Sequence[str]) -> int:
    """The one that is likeliest as the start of the reply."""
    prompt = model.prompt(example).embeddings
    cache = model.llm(inputs_embeds=prompt[None, :-1], use_cache=True).cache
    cache.batch_repeat_interleave(len(answers))
    rows = [model.backbone.text_tokens(f" {model.layout.choice(answer)}") for answer in answers]
    scores = model.log_probabilities([prompt[-1:]] * len(rows), rows, cache)
    return int(torch.stack([model.layout.choice_score(tokens) for tokens in scores]).argmax())
