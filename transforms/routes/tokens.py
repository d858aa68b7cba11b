"""Estimates a request's tokens without its model's tokenizer."""

import io
import math

import msgspec

from gift.runtime.completions import Body, images_of, schema_of, text_of

_BYTES_A_TOKEN_OF_PROSE, _BYTES_A_TOKEN_OF_DATA = 4.2, 2.8
_TILE = 512
# For each picture, and for each tile of it.
_USUAL_TARIFF, _TARIFFS = (85, 170), {"gpt-4o-mini": (2833, 5667)}


def prompt_tokens(body: Body, image_tokens: int | None = None) -> int:
    instructions, data = text_of(body)
    text = len(instructions.encode()) / _BYTES_A_TOKEN_OF_PROSE
    text += (len(data.encode()) + len(msgspec.json.encode(schema_of(body)))) / _BYTES_A_TOKEN_OF_DATA
    return math.ceil(text) + sum(image_tokens or _tokens_of(image, body["model"]) for image in images_of(body))


def _tokens_of(image: bytes, model: str) -> int:
    from PIL import Image

    base, a_tile = next((tariff for name, tariff in _TARIFFS.items() if name in model), _USUAL_TARIFF)
    return base + a_tile * math.prod(math.ceil(side / _TILE) for side in Image.open(io.BytesIO(image)).size)
