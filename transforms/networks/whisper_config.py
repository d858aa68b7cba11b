"""A Whisper model's sizes, read without transformers, whose import takes several seconds."""

import json

import msgspec

from gift.runtime.errors import SetupError
from gift.transforms.networks.catalogue import locate


class WhisperConfig(msgspec.Struct, frozen=True):
    """The fields have their names in config.json."""

    d_model: int
    encoder_layers: int
    decoder_layers: int
    decoder_attention_heads: int
    max_source_positions: int
    num_mel_bins: int
    vocab_size: int

    def past_shape(self, rows: int, steps: int) -> tuple[int, ...]:
        """Of the decoder's own keys and values."""
        heads = self.decoder_attention_heads
        return 2 * self.decoder_layers, rows, heads, steps, self.d_model // heads


def read_config(name: str) -> WhisperConfig:
    config, tokenizer = locate(name) / "config.json", locate(name) / "tokenizer.json"
    found = json.loads(config.read_text()) if config.exists() else {}
    if found.get("model_type") != "whisper" or not tokenizer.exists():
        raise SetupError(f"{name} is not a Whisper model in transformers' layout, with a tokenizer.json.")
    try:
        return msgspec.convert(found, WhisperConfig)
    except msgspec.ValidationError as error:
        raise SetupError(f"{config} is not a whole Whisper configuration: {error}") from error


def alignment_heads(name: str) -> list[list[int]]:
    """[layer, head] of the cross-attention heads that follow the sound in time."""
    config, generation = read_config(name), locate(name) / "generation_config.json"
    named = json.loads(generation.read_text()).get("alignment_heads") if generation.exists() else None
    # A distilled model may name its teacher's heads. Without usable ones, OpenAI's code takes the upper half's.
    if named and max(layer for layer, _ in named) < config.decoder_layers:
        return named
    upper_half = range(config.decoder_layers // 2, config.decoder_layers)
    return [[layer, head] for layer in upper_half for head in range(config.decoder_attention_heads)]
