"""Builds an open_clip model from any of its names, or from weights in transformers' layout."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import numpy as np

from gift.runtime import hub
from gift.runtime.errors import SetupError
from gift.transforms.networks import transformers_layout

if TYPE_CHECKING:
    from torch import nn

_ARCHITECTURE_AND_TAG = re.compile(r"(?!hf-hub:|local-dir:)([\w.-]+):(\w+)")


class Preprocessing(TypedDict):
    """The part of open_clip's `preprocess_cfg` that gift uses."""

    size: int | list[int]
    resize_mode: str
    mean: list[float]
    std: list[float]


def image_size_of(config: Preprocessing) -> tuple[int, int]:
    size = config["size"]
    return (size, size) if isinstance(size, int) else (size[0], size[1])


def revision(name: str) -> str:
    return name if _ARCHITECTURE_AND_TAG.fullmatch(name) else hub.revision(_repository(name))


def load_model(name: str, image_size: int | None = None) -> "nn.Module":
    import open_clip

    options = {"force_image_size": image_size}
    try:
        if match := _ARCHITECTURE_AND_TAG.fullmatch(name):
            # open_clip only warns where the weights were trained with another activation than the architecture's.
            is_quick = open_clip.get_pretrained_cfg(match[1], match[2]).get("quick_gelu", False)
            model = open_clip.create_model(
                match[1], match[2], require_pretrained=True, force_quick_gelu=is_quick, **options
            )
        elif _is_open_clip_folder(name):
            folder = hub.locate(_repository(name))
            model = open_clip.create_model(f"local-dir:{folder}", require_pretrained=True, **options)
        else:
            model = transformers_layout.load_model(hub.locate(_repository(name)), image_size)
    except (OSError, RuntimeError, ValueError, KeyError) as error:
        raise SetupError(f"Could not load the open_clip model {name}: {str(error).splitlines()[0]}") from error
    return model.eval().requires_grad_(False)


def load_tokenizer(name: str) -> Callable[[list[str]], np.ndarray]:
    """A function from texts to an array of token ids, padded as the text tower expects."""
    match = _ARCHITECTURE_AND_TAG.fullmatch(name)
    if match or _is_open_clip_folder(name):
        import open_clip

        tokenize = open_clip.get_tokenizer(match[1] if match else f"local-dir:{hub.locate(_repository(name))}")
        return lambda texts: tokenize(texts).numpy()
    return transformers_layout.load_tokenizer(hub.locate(_repository(name)))


def _repository(name: str) -> str:
    if "/" not in name and not Path(name).is_dir():
        raise SetupError(f"{name} names no weights. Write ARCHITECTURE:TAG (ViT-B-32:openai), a hub name or a folder.")
    return name.removeprefix("hf-hub:").removeprefix("local-dir:")


def _is_open_clip_folder(name: str) -> bool:
    return (hub.locate(_repository(name)) / "open_clip_config.json").exists()
