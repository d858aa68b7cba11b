"""Builds an open_clip model from SigLIP or CLIP weights in transformers' layout, which the sampler needs too."""

import json
import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gift.runtime.errors import SetupError

if TYPE_CHECKING:
    from torch import Tensor, nn

_SIGLIP_TOKENS, _CLIP_TOKENS = 64, 77
_SIGLIP_IMAGE_SIZE = 224  # What a config, or an architecture's name, means by saying nothing.
_SIGLIP_WIDTH = 768
_SIGLIP_SIZES = {768: "B-16", 1024: "L-16", 1152: "SO400M-14"}
_VISION_NAMES = {
    "embeddings.patch_embedding": "patch_embed.proj",
    "encoder.layers": "blocks",
    "post_layernorm": "norm",
    "layer_norm": "norm",
    "self_attn.in_proj_": "attn.qkv.",
    "self_attn.out_proj": "attn.proj",
    "head.attention.out_proj": "attn_pool.proj",
    "head.layernorm": "attn_pool.norm",
    "head.probe": "attn_pool.latent",
    "head.": "attn_pool.",
}
_BLOCK_NAMES = {
    "encoder.layers": "transformer.resblocks",
    "layer_norm": "ln_",
    "self_attn.": "attn.",
    "fc1": "c_fc",
    "fc2": "c_proj",
}
_TEXT_NAMES = {
    "embeddings.token_embedding": "token_embedding",
    "embeddings.position_embedding.weight": "positional_embedding",
    "final_layer_norm": "ln_final",
    "head.": "text_projection.",
    **_BLOCK_NAMES,
}
_CLIP_NAMES = {
    "vision_model.embeddings.class_embedding": "visual.class_embedding",
    "vision_model.embeddings.patch_embedding": "visual.conv1",
    "vision_model.embeddings.position_embedding.weight": "visual.positional_embedding",
    "vision_model.pre_layrnorm": "visual.ln_pre",
    "vision_model.post_layernorm": "visual.ln_post",
    "vision_model.": "visual.",
    "text_model.embeddings.token_embedding": "token_embedding",
    "text_model.embeddings.position_embedding.weight": "positional_embedding",
    "text_model.final_layer_norm": "ln_final",
    "text_model.": "",
    **_BLOCK_NAMES,
}


def load_model(folder: Path, image_size: int | None) -> "nn.Module":
    if _model_type(folder) == "siglip":
        return _siglip(folder, image_size)
    if _model_type(folder) == "clip":
        return _clip(folder, image_size)
    raise ValueError("it has no open_clip_config.json, and is neither SigLIP nor CLIP")


def load_tokenizer(folder: Path) -> Callable[[list[str]], np.ndarray]:
    """Without transformers, whose import takes several seconds."""
    import tokenizers

    if missing := [file for file in ("tokenizer.json", "tokenizer_config.json") if not (folder / file).exists()]:
        raise SetupError(f"{folder} has no {missing[0]}, which its text tower needs.")
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    length, padding = _CLIP_TOKENS, 0
    if _model_type(folder) == "siglip":
        length = _SIGLIP_TOKENS
        pad_token = json.loads((folder / "tokenizer_config.json").read_text())["pad_token"]
        padding = tokenizer.get_vocab()[pad_token]
    tokenizer.enable_truncation(length)
    tokenizer.enable_padding(length=length, pad_id=padding)
    return lambda texts: np.array([encoding.ids for encoding in tokenizer.encode_batch(texts)])


def _model_type(folder: Path) -> str:
    return json.loads((folder / "config.json").read_text())["model_type"]


def _clip(folder: Path, image_size: int | None) -> "nn.Module":
    import open_clip
    from open_clip.model import resize_pos_embed, set_model_preprocess_cfg

    from gift.runtime.pretrained import load_frozen

    source = load_frozen("CLIPModel", str(folder), dtype="float32")
    seen, read = source.config.vision_config, source.config.text_config
    vision, text = (
        {
            "width": own.hidden_size,
            "layers": own.num_hidden_layers,
            "mlp_ratio": own.intermediate_size / own.hidden_size,
        }
        for own in (seen, read)
    )
    side = image_size or seen.image_size
    vision |= {"image_size": side, "patch_size": seen.patch_size}
    vision |= {"head_width": seen.hidden_size // seen.num_attention_heads}
    text |= {"heads": read.num_attention_heads, "vocab_size": read.vocab_size}
    model = open_clip.CLIP(source.config.projection_dim, vision, text, quick_gelu=seen.hidden_act == "quick_gelu")
    weights = source.state_dict()
    projections = {"visual.proj": "visual_projection.weight", "text_projection": "text_projection.weight"}
    renamed = {new: weights.pop(old).T for new, old in projections.items()}
    renamed |= {_renamed(name, _CLIP_NAMES): tensor for name, tensor in _with_fused_attention(weights).items()}
    resize_pos_embed(renamed, model)
    model.load_state_dict(renamed)
    colours = {"mean": open_clip.OPENAI_DATASET_MEAN, "std": open_clip.OPENAI_DATASET_STD}
    set_model_preprocess_cfg(model, {"size": side, "resize_mode": "shortest", **colours})
    return model


def _siglip(folder: Path, image_size: int | None) -> "nn.Module":
    import open_clip
    from safetensors.torch import load_file
    from timm.layers import resample_abs_pos_embed

    config = json.loads((folder / "config.json").read_text())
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
    weights = _siglip_weights(load_file(folder / "model.safetensors"))
    grid = model.visual.trunk.patch_embed.grid_size
    weights["visual.trunk.pos_embed"] = resample_abs_pos_embed(
        weights["visual.trunk.pos_embed"], grid, num_prefix_tokens=0
    )
    model.load_state_dict(weights, assign=True)
    return model


def _siglip_weights(source: dict[str, "Tensor"]) -> dict[str, "Tensor"]:
    import torch

    target = {name: source.pop(name).squeeze() for name in ("logit_scale", "logit_bias")}
    target["visual.trunk.pos_embed"] = source.pop("vision_model.embeddings.position_embedding.weight")[None]
    for part in ("weight", "bias"):
        query, key, value = source.pop(f"vision_model.head.attention.in_proj_{part}").chunk(3)
        target[f"visual.trunk.attn_pool.q.{part}"] = query
        target[f"visual.trunk.attn_pool.kv.{part}"] = torch.cat([key, value])
    for name, tensor in _with_fused_attention(source).items():
        tower, rest = name.split(".", 1)
        if tower == "vision_model":
            target[f"visual.trunk.{_renamed(rest, _VISION_NAMES)}"] = tensor
        else:
            target[f"text.{_renamed(rest, _TEXT_NAMES)}"] = tensor
    return target


def _with_fused_attention(weights: Mapping[str, "Tensor"]) -> dict[str, "Tensor"]:
    import torch

    fused = {}
    for name, tensor in weights.items():
        if ".q_proj." in name:
            parts = [weights[name.replace("q_proj", f"{letter}_proj")] for letter in "qkv"]
            fused[name.replace("q_proj.", "in_proj_")] = torch.cat(parts)
        elif ".k_proj." not in name and ".v_proj." not in name:
            fused[name] = tensor
    return fused


def _renamed(name: str, names: Mapping[str, str]) -> str:
    for old, new in names.items():
        name = name.replace(old, new)
    return name
