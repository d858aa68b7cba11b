"""A local chat model, with or without sight."""

import itertools
import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from PIL import Image

from gift.runtime.devices import device
from gift.runtime.pretrained import load_preprocessor, load_pretrained, to_model
from gift.transforms.networks.catalogue import locate
from gift.transforms.networks.int8 import quantize


class Reply(NamedTuple):
    text: str
    confidence: float  # The geometric mean of its tokens' probabilities.


class LanguageModel:
    def __init__(self, name: str) -> None:
        self.sees = "vision_config" in json.loads((locate(name) / "config.json").read_text())
        model = load_pretrained("AutoModelForImageTextToText" if self.sees else "AutoModelForCausalLM", name)
        self._model: Any = quantize(model) if device() == "cpu" else model
        self._processor = load_preprocessor("AutoProcessor" if self.sees else "AutoTokenizer", name)
        self._tokenizer = getattr(self._processor, "tokenizer", self._processor)
        self._token_texts = self._tokenizer.batch_decode([[token] for token in range(len(self._tokenizer))])
        if hasattr(getattr(self._processor, "image_processor", None), "do_image_splitting"):
            self._processor.image_processor.do_image_splitting = False

    @torch.inference_mode()
    def reply(
        self, prompts: Sequence[tuple[str, str]], images: Sequence[Image.Image], max_tokens: int, stop: str = ""
    ) -> list[Reply]:
        """A greedy reply to each (prompt, opening of the reply), about the same images, up to any sign in `stop`."""
        replies, seen = [], None
        for prompt, opening in prompts:
            inputs = to_model(self._inputs(prompt, opening, images), self._model)
            if images and self._model.config.model_type in ("smolvlm", "idefics3"):  # Looking is most of the cost.
                pixels = inputs.pop("pixel_values"), inputs.pop("pixel_attention_mask", None)
                seen = self._model.get_image_features(*pixels, return_dict=True) if seen is None else seen
                inputs["mm_encoder_outputs"] = {"image": seen}
            replies.append(self._generate(inputs, max_tokens, stop))
        return replies

    @torch.inference_mode()
    def log_likelihoods(self, prompt: str, endings: Sequence[str]) -> list[float]:
        """The mean log-probability of each ending's tokens, as a reply to the prompt."""
        start = self._inputs(prompt, "", [])["input_ids"][0].tolist()
        rows = [self._tokenizer.encode(ending or ".", add_special_tokens=False) for ending in endings]
        longest = max(map(len, rows))
        ids = torch.tensor([start + row + [0] * (longest - len(row)) for row in rows], device=self._model.device)
        scores = self._model(input_ids=ids, logits_to_keep=longest + 1).logits.float().log_softmax(-1)
        return [float(scores[at, range(len(row)), row].mean()) for at, row in enumerate(rows)]

    def _inputs(self, prompt: str, opening: str, images: Sequence[Image.Image]) -> Any:
        for token in self._tokenizer.get_added_vocab():  # Users' text must not turn into control tokens.
            prompt = prompt.replace(token, f"{token[0]} {token[1:]}")
        content = [*({"type": "image"} for _ in images), {"type": "text", "text": prompt}] if self.sees else prompt
        chat = [{"role": "user", "content": content}]
        text = self._processor.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        text += f" {opening}" if opening and not text[-1].isspace() else opening
        pictures = {"images": [list(images)]} if images else {}
        return self._processor(text=[text], **pictures, add_special_tokens=False, return_tensors="pt")

    def _generate(self, inputs: dict[str, Any], max_tokens: int, stop: str) -> Reply:
        ends = self._model.generation_config.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends])]
        ends += [token for token, text in enumerate(self._token_texts) if not set(stop).isdisjoint(text)]
        output = self._model.generate(
            **inputs,
            max_new_tokens=max_tokens,
            do_sample=False,
            eos_token_id=ends,
            output_logits=True,
            return_dict_in_generate=True,
        )
        tokens = output.sequences[0, inputs["input_ids"].shape[1] :].tolist()
        finished = tokens[-1] in ends
        scores = [float(logits[0].float().log_softmax(-1).max()) for logits in output.logits]
        text = self._tokenizer.decode(tokens, skip_special_tokens=True)
        return Reply(
            "".join(itertools.takewhile(lambda sign: sign not in stop, text)).strip(),
            math.exp(sum(scores) / len(scores)) if finished else 0.0,
        )
