"""A local chat model, with or without sight."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from PIL import Image
from torch import Tensor

from gift.runtime.devices import device
from gift.runtime.pretrained import load_preprocessor, load_pretrained, to_model
from gift.transforms.networks.catalogue import locate
from gift.transforms.networks.int8.torch_layers import quantize
from gift.transforms.networks.schema_guide import SchemaGuide

_TAKES_ENCODED_IMAGES = ("smolvlm", "idefics3")


class Reply(NamedTuple):
    text: str
    confidence: float  # The geometric mean of the probabilities of its tokens and of its ending there; 0 if it ran on.


class PromptTooLong(Exception):
    pass


class LanguageModel:
    def __init__(self, name: str) -> None:
        self.sees = "vision_config" in json.loads((locate(name) / "config.json").read_text())
        model = load_pretrained("AutoModelForImageTextToText" if self.sees else "AutoModelForCausalLM", name)
        self._model = quantize(model) if device() == "cpu" else model
        self._processor = load_preprocessor("AutoProcessor" if self.sees else "AutoTokenizer", name)
        self._tokenizer = getattr(self._processor, "tokenizer", self._processor)
        self._token_texts = self._tokenizer.batch_decode([[token] for token in range(len(self._tokenizer))])
        self._end_tokens_by_ending: dict[re.Pattern[str], list[int]] = {}
        if hasattr(getattr(self._processor, "image_processor", None), "do_image_splitting"):
            self._processor.image_processor.do_image_splitting = False

    @torch.inference_mode()
    def reply(
        self,
        prompts: Sequence[tuple[str, str]],
        images: Sequence[Image.Image],
        max_tokens: int,
        stop: str = "",
        stop_phrases: Sequence[str] = (),
    ) -> list[Reply]:
        """A greedy reply to each (prompt, opening of the reply), about the same images.

        It stops before any sign in `stop`, and before any of `stop_phrases`.
        """
        ways = [*map(re.escape, stop), *(rf" {re.escape(phrase)}\b" for phrase in stop_phrases)]
        ending = re.compile("|".join(ways) or r"\Z")
        replies, encoded = [], None
        for prompt, opening in prompts:
            inputs = to_model(self._inputs(prompt, opening, images), self._model)
            if images and self._model.config.model_type in _TAKES_ENCODED_IMAGES:  # Encoding is most of the cost.
                pixels, mask = inputs.pop("pixel_values"), inputs.pop("pixel_attention_mask", None)
                if encoded is None:
                    encoded = self._model.get_image_features(pixels, mask, return_dict=True)
                inputs["mm_encoder_outputs"] = {"image": encoded}
            replies.append(self._generate(inputs, max_tokens, ending))
        return replies

    @torch.inference_mode()
    def json_reply(
        self, prompt: str, images: Sequence[Image.Image], schema: Mapping[str, Any], max_tokens: int
    ) -> str | None:
        """A greedy reply that is held to the schema. None if it does not end within `max_tokens`."""
        inputs = to_model(self._inputs(prompt, "", images), self._model)
        length, config = inputs["input_ids"].shape[1], self._model.config.get_text_config()
        if (room := config.max_position_embeddings - length) <= 0:
            raise PromptTooLong(f"its {length} tokens are more than the model's {config.max_position_embeddings}")
        guide = SchemaGuide(self._tokenizer, config.vocab_size, schema)
        output = self._model.generate(
            **inputs,
            max_new_tokens=min(max_tokens, room),
            do_sample=False,
            eos_token_id=self._tokenizer.eos_token_id,
            logits_processor=[guide],
        )
        return self._decode(output[0, length:].tolist()) if guide.is_whole else None

    @torch.inference_mode()
    def log_likelihoods(self, prompt: str, endings: Sequence[str]) -> list[float]:
        """The mean log-probability of each ending's tokens, as a reply to the prompt."""
        start = self._inputs(prompt, "", [])["input_ids"][0].tolist()
        rows = [self._tokenizer.encode(ending or ".", add_special_tokens=False) for ending in endings]
        longest = max(map(len, rows))
        ids = torch.tensor([start + row + [0] * (longest - len(row)) for row in rows], device=self._model.device)
        scores = self._model(input_ids=ids, logits_to_keep=longest + 1).logits.float().log_softmax(-1)
        return [float(scores[at, range(len(row)), row].mean()) for at, row in enumerate(rows)]

    def _inputs(self, prompt: str, opening: str, images: Sequence[Image.Image]) -> Mapping[str, Tensor]:
        for token in self._tokenizer.get_added_vocab():  # Users' text must not turn into control tokens.
            prompt = prompt.replace(token, f"{token[0]} {token[1:]}")
        content = [*({"type": "image"} for _ in images), {"type": "text", "text": prompt}] if self.sees else prompt
        chat = [{"role": "user", "content": content}]
        text = self._processor.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        if opening and not text[-1].isspace():
            text += " "
        text += opening
        pictures = {"images": [list(images)]} if images else {}
        return self._processor(text=[text], **pictures, add_special_tokens=False, return_tensors="pt")

    def _generate(self, inputs: Mapping[str, Tensor], max_tokens: int, ending: re.Pattern[str]) -> Reply:
        end_tokens = self._end_tokens(ending)
        output = self._model.generate(
            **inputs,
            max_new_tokens=max_tokens,
            do_sample=False,
            eos_token_id=end_tokens,
            output_logits=True,
            return_dict_in_generate=True,
        )
        tokens = output.sequences[0, inputs["input_ids"].shape[1] :].tolist()
        written = self._decode(tokens)
        text = _before(ending, written)
        if text == written and tokens[-1] not in end_tokens:
            return Reply(text.strip(), 0.0)
        kept = len(tokens) - 1
        while kept and len(self._decode(tokens[:kept])) > len(text):  # A phrase of several tokens ended it.
            kept -= 1
        steps = torch.cat(output.logits).float().log_softmax(-1)
        return Reply(text.strip(), _confidence(steps[:kept], steps[kept], [*end_tokens, tokens[kept]]))

    def _end_tokens(self, ending: re.Pattern[str]) -> list[int]:
        if ending not in self._end_tokens_by_ending:
            own = self._model.generation_config.eos_token_id
            tokens = list(own) if isinstance(own, list) else [own]
            tokens += [token for token, text in enumerate(self._token_texts) if _before(ending, text) != text]
            self._end_tokens_by_ending[ending] = tokens
        return self._end_tokens_by_ending[ending]

    def _decode(self, tokens: Sequence[int]) -> str:
        return self._tokenizer.decode(tokens, skip_special_tokens=True)


def _before(ending: re.Pattern[str], text: str) -> str:
    return ending.split(text, maxsplit=1)[0]


def _confidence(text_steps: Tensor, end_step: Tensor, end_tokens: Sequence[int]) -> float:
    """From log-probabilities. The ways to end are often nearly tied, and rounding picks one, so they count together."""
    ends = end_step[sorted(set(end_tokens))].logsumexp(0)
    return float(torch.cat([text_steps.amax(-1), ends[None]]).mean().exp())
