"""Gets answers from VEGAS: in its own words, or as a choice among options."""

from collections.abc import Sequence

import torch

from gift.model.example import Example
from gift.model.vegas import EmbeddedPrompt, Vegas


@torch.no_grad()
def generate_answer(model: Vegas, example: Example) -> tuple[str, EmbeddedPrompt]:
    """Greedy."""
    backbone, prompt = model.backbone, model.prompt(example)
    end = backbone.template_tokens(backbone.template.end)[-1]
    tokens: list[int] = []
    inputs, cache = prompt.embeddings, None
    for _ in range(model.sizes.response_tokens):
        output = model.llm(inputs_embeds=inputs[None], cache=cache, use_cache=True)
        token = int(model.head(output.last_hidden_state[0, -1]).argmax())
        if token == end:
            break
        tokens.append(token)
        inputs, cache = backbone.embed([token]), output.cache
    return backbone.tokenizer.decode(tokens, skip_special_tokens=True).strip(), prompt


@torch.no_grad()
def choose_option(model: Vegas, example: Example, options: Sequence[str]) -> int:
    """The option that is likeliest as the start of the answer, by its tokens' mean log-probability."""
    prompt = model.prompt(example).embeddings
    cache = model.llm(inputs_embeds=prompt[None, :-1], use_cache=True).cache
    cache.batch_repeat_interleave(len(options))
    rows = [model.backbone.text_tokens(f" {option}") for option in options]
    scores = model.log_probabilities([prompt[-1:]] * len(rows), rows, cache)
    return int(torch.stack([tokens.mean() for tokens in scores]).argmax())
