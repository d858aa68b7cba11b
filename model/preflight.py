"""What must hold before the first step."""

from pathlib import Path

import psutil
import torch
import transformers

from gift.model.backbone import pixels_a_token
from gift.model.encoders import text_widths
from gift.model.settings import ModelSizes, TrainSettings
from gift.runtime.errors import SetupError
from gift.runtime.pretrained import load_config
from gift.schemas.dataset import Dataset

_TRAINED_BYTES = 22  # A weight, its gradient, Adam's two moments and its scratch in float32, and a half-precision copy.
_NEW_MODULE_PARAMETERS = 30_000_000  # The sampler, temporal attention and the projector.
_LORA_WIDTHS_A_LAYER = 20  # The inputs and outputs of a layer's adapted matrices, in hidden widths.
_MARKS_A_FRAME = 9  # With its time.
_INSTRUCTION_TOKENS = 100
_LOGIT_BYTES = 12  # The logits, their softmax and their gradient in float32.
_SMALL_ENCODERS_BYTES = 2**30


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
    sizes, config = settings.model, load_config(settings.model.backbone)
    text = config.text_config
    with torch.device("meta"):
        frozen = weight_bytes * transformers.AutoModelForImageTextToText.from_config(config).num_parameters()
    lora = _LORA_WIDTHS_A_LAYER * sizes.lora_rank * text.hidden_size * text.num_hidden_layers
    trained = _TRAINED_BYTES * (lora + _NEW_MODULE_PARAMETERS)
    activations = _longest_input(sizes, config) * _activation_bytes(settings, text, weight_bytes)
    logits = _LOGIT_BYTES * sizes.response_tokens * text.vocab_size
    return frozen + trained + settings.batch_size * (activations + logits) + _SMALL_ENCODERS_BYTES


def _longest_input(sizes: ModelSizes, config: transformers.PreTrainedConfig) -> int:
    """In tokens."""
    frame = (sizes.image_size // pixels_a_token(config)) ** 2 + _MARKS_A_FRAME
    text = sizes.subtitle_tokens + _INSTRUCTION_TOKENS + sizes.response_tokens
    return sizes.sampler.keep * frame + 2 * sizes.audio_tokens + text  # Sound has as many again for its times.


def _activation_bytes(settings: TrainSettings, text: transformers.PreTrainedConfig, weight_bytes: int) -> int:
    """What is kept of one token for the backward pass."""
    layer = weight_bytes * (12 * text.hidden_size + 5 * text.intermediate_size)
    if settings.gradient_checkpointing:  # Each layer's input, and all of one layer.
        return text.num_hidden_layers * weight_bytes * text.hidden_size + layer
    return text.num_hidden_layers * layer


def _free_memory(device: torch.device, processes: int) -> int:
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0]
    free = psutil.virtual_memory().available
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (limit := container.read_text().strip()).isdigit():
        free = min(free, int(limit))
    return free // processes
