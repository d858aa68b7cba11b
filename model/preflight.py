"""What must hold before the first step."""

from pathlib import Path

import psutil
import torch
import transformers

from gift.model.encoders import text_widths
from gift.model.loading import load
from gift.model.settings import TrainSettings
from gift.runtime.errors import SetupError
from gift.schemas.dataset import Dataset

_TRAINED_BYTES = 22  # A weight, its gradient, Adam's two moments and its scratch in float32, and a half-precision copy.


def check_encoder(dataset: Dataset, encoder: str) -> str:
    """The sampler compares a hint with the dataset's frame embeddings, so both must come from one model."""
    made_with = dataset.manifest.models["frames"]
    if _short(made_with) != _short(encoder):
        raise SetupError(
            f"{dataset.location} was embedded with {made_with}, but the sampler uses {encoder}. "
            "Set model.sampler.encoder to the dataset's, or build it again with embed.model set to the sampler's."
        )
    text_widths(encoder)
    return made_with


def _short(name: str) -> str:
    return Path(name.partition("@")[0]).name


def check_memory(settings: TrainSettings, device: torch.device, weight_bytes: int, processes: int) -> None:
    needed, free = memory_needed(settings, weight_bytes), _free_memory(device, processes)
    if needed > free:
        raise SetupError(
            f"Training needs about {needed / 2**30:.1f} GB, and {device} has {free / 2**30:.1f} GB free. "
            "Lower batch_size, set gradient_checkpointing=true, or choose a smaller preset."
        )


def memory_needed(settings: TrainSettings, weight_bytes: int) -> int:
    """About, in bytes: weights, trained parameters with Adam's state, activations, logits and the small encoders."""
    sizes, config = settings.model, load("AutoConfig", settings.model.backbone)
    with torch.device("meta"):
        weights = transformers.AutoModelForImageTextToText.from_config(config).num_parameters()
    text = config.text_config
    frame_tokens = (sizes.image_size // config.vision_config.patch_size // getattr(config, "scale_factor", 1)) ** 2
    tokens = (
        sizes.sampler.keep * (frame_tokens + 3)
        + sizes.audio_tokens
        + sizes.subtitle_tokens
        + sizes.response_tokens
        + 100
    )
    layer = weight_bytes * (12 * text.hidden_size + 5 * text.intermediate_size)
    depth = text.num_hidden_layers
    kept = depth * weight_bytes * text.hidden_size + layer if settings.gradient_checkpointing else depth * layer
    trained = 20 * sizes.lora_rank * text.hidden_size * depth + 30_000_000
    logits = 12 * sizes.response_tokens * text.vocab_size
    return weights * weight_bytes + _TRAINED_BYTES * trained + settings.batch_size * (tokens * kept + logits) + 2**30


def _free_memory(device: torch.device, processes: int) -> int:
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0]
    limit = Path("/sys/fs/cgroup/memory.max")
    contained = int(text) if limit.exists() and (text := limit.read_text().strip()).isdigit() else 2**62
    return min(psutil.virtual_memory().available, contained) // processes
