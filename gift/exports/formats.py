"""The formats. A new one is a function and a line here."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gift.exports import chat_formats, recipes, tables, trl_formats
from gift.exports.croissant import write_croissant
from gift.exports.samples import Samples

INPUTS = ("video", "image", "audio")
_PICTURES = ("video", "image")


class Format(NamedTuple):
    """`can_hold` are the inputs that it can carry, and `usual_inputs` those of its trainer's usual models."""

    write: Callable[[Samples, Path], None]
    recipe: Callable[[recipes.Setup], recipes.Recipe] | None = None
    usual_inputs: tuple[str, ...] = INPUTS
    can_hold: tuple[str, ...] = INPUTS
    needs_media: bool = True
    is_of_pairs: bool = False


FORMATS = {
    "llava": Format(chat_formats.llava, recipes.llava, _PICTURES, _PICTURES),
    "llama-factory": Format(chat_formats.llama_factory, recipes.llama_factory, _PICTURES),
    "ms-swift": Format(chat_formats.ms_swift, recipes.ms_swift, _PICTURES),
    "trl": Format(trl_formats.conversations, recipes.trl, _PICTURES, _PICTURES),
    "trl-dpo": Format(trl_formats.preference_pairs, recipes.trl_dpo, _PICTURES, _PICTURES, is_of_pairs=True),
    "webdataset": Format(tables.webdataset),
    "jsonl": Format(tables.jsonl, needs_media=False),
    "csv": Format(tables.spreadsheet, needs_media=False),
    "croissant": Format(write_croissant, needs_media=False),
}
