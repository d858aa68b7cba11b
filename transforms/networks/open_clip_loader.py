"""Builds an open_clip model from any of its names, or from SigLIP weights in transformers' layout."""

import json
import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import numpy as np

from gift.runtime import hub
from gift.runtime.errors import SetupError

if TYPE_CHECKING:
    from torch import Tensor, nn

_ARCHITECTURE_AND_TAG = re.compile(r"(?!hf-hub:|local-dir:)([\w.-]+):(\w+)")
_SIGLIP_TOKENS = 64
_SIGLIP_IMAGE_SIZE = 224  # What a config, or an architecture's name, means by saying nothing.
_SIGLIP_WIDTH = 768
_SIGLIP_SIZES = {768: "B-16", 1024: "L-16", 1152: "SO400M-14"}
_VISION_NAMES = {
    "embeddings.patch_embedding": "patch_embed.proj",
    "encoder.layers": "blocks",
    "post_layernorm": "norm",
    "layer_norm": "norm",
    "self_attn.out_proj": "attn.proj",
    "head.attention.out_proj": "attn_pool.proj",
    "head.layernorm": "attn_pool.norm",
    "head.probe": "attn_pool.latent",
    "head.": "attn_pool.",
}
_TEXT_NAMES = {
    "embeddings.token_embedding": "token_embedding",
    "embeddings.position_embedding.weight": "positional_embedding",
    "encoder.layers": "transformer.resblocks",
    "final_layer_norm": "ln_final",
    "layer_norm": "ln_",
    "self_attn.": "attn.",
    "fc1": "c_fc",
    "fc2": "c_proj",
    "head.": "text_projection.",
}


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
            model = open_clip.create_model(match[1], match[2], require_pretrained=True, **options)
        elif _is_open_clip_folder(name):
            folder = hub.locate(_repository(name))
            model = open_clip.create_model(f"local-dir:{folder}", require_pretrained=True, **options)
        else:
            model = _siglip_from_transformers(hub.locate(_repository(name)), image_size)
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
    return _siglip_tokenizer(hub.locate(_repository(name)))


def _siglip_tokenizer(folder: Path) -> Callable[[list[str]], np.ndarray]:
    """Without transformers, whose import takes several seconds."""
    import tokenizers

    if missing := [file for file in ("tokenizer.json", "tokenizer_config.json") if not (folder / file).exists()]:
        raise SetupError(f"{folder} has no {missing[0]}, which its text tower needs.")
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    padding = json.loads((folder / "tokenizer_config.json").read_text())["pad_token"]
    tokenizer.enable_truncation(_SIGLIP_TOKENS)
    tokenizer.enable_padding(length=_SIGLIP_TOKENS, pad_id=tokenizer.token_to_id(padding))
    return lambda texts: np.array([encoding.ids for encoding in tokenizer.encode_batch(texts)])


def _repository(name: str) -> str:
    if "/" not in name and not Path(name).is_dir():
        raise SetupError(f"{name} names no weights. Write ARCHITECTURE:TAG (ViT-B-32:openai), a hub name or a folder.")
    return name.removeprefix("hf-hub:").removeprefix("local-dir:")


def _is_open_clip_folder(name: str) -> bool:
    return (hub.locate(_repository(name)) / "open_clip_config.json").exists()


def _siglip_from_transformers(folder: Path, image_size: int | None) -> "nn.Module":
    import open_clip
    from safetensors.torch import load_file
    from timm.layers import resample_abs_pos_embed

    config = json.loads((folder / "config.json").read_text())
    if config["model_type"] != "siglip":
        raise ValueError("it has no open_clip_config.json and is not SigLIP")
    vision = config["vision_config"]
    native = vision.get("image_size", _SIGLIP_IMAGE_SIZE)
    architecture = f"ViT-{_SIGLIP_SIZES[vision.get('hidden_size', _SIGLIP_WIDTH)]}-SigLIP"
    if native != _SIGLIP_IMAGE_SIZE:
        architecture += f"-{native}"
    logging.disable(logging.WARNING)  # It warns of random weights, which the strict load below replaces.
    model = open_clip.create_model(
        architecture,
        load_weights=False,
        force_image_size=image_size,
        force_preprocess_cfg={"mean": (0.5,) * 3, "std": (0.5,) * 3, "resize_mode": "squash"},
    )
    logging.disable(logging.NOTSET)
    weights = _renamed(load_file(folder / "model.safetensors"))
    grid = model.visual.trunk.patch_embed.grid_size
    weights["visual.trunk.pos_embed"] = resample_abs_pos_embed(
        weights["visual.trunk.pos_embed"], grid, num_prefix_tokens=0
    )
    model.load_state_dict(weights, assign=True)
    return model


def _renamed(source: dict[str, "Tensor"]) -> dict[str, "Tensor"]:
    import torch

    target = {name: source.pop(name).squeeze() for name in ("logit_scale", "logit_bias")}
    target["visual.trunk.pos_embed"] = source.pop("vision_model.embeddings.position_embedding.weight")[None]
    for part in ("weight", "bias"):
        query, key, value = source.pop(f"vision_model.head.attention.in_proj_{part}").chunk(3)
        target[f"visual.trunk.attn_pool.q.{part}"] = query
        target[f"visual.trunk.attn_pool.kv.{part}"] = torch.cat([key, value])
    for name, tensor in source.items():
        tower, rest = name.split(".", 1)
        is_vision = tower == "vision_model"
        if ".k_proj." in name or ".v_proj." in name:
            continue
        if ".q_proj." in name:
            tensor = torch.cat([source[name.replace("q_proj", f"{letter}_proj")] for letter in "qkv"])
            rest = rest.replace("self_attn.q_proj.", "attn.qkv." if is_vision else "attn.in_proj_")
        for old, new in (_VISION_NAMES if is_vision else _TEXT_NAMES).items():
            rest = rest.replace(old, new)
        target[("visual.trunk." if is_vision else "text.") + rest] = tensor
    return target
