"""Loads the parts of a transformers model at its pinned revision, and refuses one whose weights are incomplete."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gift.runtime import hub
from gift.runtime.devices import device, half_precision
from gift.runtime.errors import SetupError

if TYPE_CHECKING:
    from torch import Tensor, dtype
    from transformers import PreTrainedConfig, PreTrainedModel


def load_pretrained(class_name: str, name: str, **options: object) -> "PreTrainedModel":
    """For inference: on the device, in half precision on a GPU."""
    return load_frozen(class_name, name, dtype=inference_dtype(name), **options).to(device())


def inference_dtype(name: str) -> "dtype":
    """A model that was trained in bfloat16 may overflow in float16, and then says nothing."""
    import torch

    if device() == "cpu":
        return torch.float32
    if load_config(name).dtype != torch.bfloat16:
        return torch.float16
    return torch.bfloat16 if half_precision() == torch.bfloat16 else torch.float32


def load_frozen(class_name: str, name: str, **options: object) -> "PreTrainedModel":
    """On the CPU, for a caller that chooses the device and the precision itself."""
    # Left to itself, transformers swaps layers for kernels that it downloads, at no pinned version.
    model, report = _load(class_name, name, hub.locate(name), output_loading_info=True, use_kernels=False, **options)
    if missing := sorted(report["missing_keys"]):
        raise SetupError(f"{name} has no weights for {missing[0]}, so it cannot serve as {class_name}.")
    return model.eval().requires_grad_(False)


def load_config(name: str) -> "PreTrainedConfig":
    """Fetches no weights, so a model that is too large or of the wrong kind is refused before they are."""
    return _load("AutoConfig", name, hub.locate_config(name))


def load_preprocessor(class_name: str, name: str, **options: object) -> Any:
    """A tokenizer, a feature extractor or a processor, which share no base class."""
    return _load(class_name, name, hub.locate(name), **options)


def to_model(inputs: Mapping[str, "Tensor"], model: "PreTrainedModel") -> dict[str, "Tensor"]:
    """The inputs on the model's device, floats in its precision."""
    return {
        key: value.to(model.device, model.dtype if value.is_floating_point() else value.dtype)
        for key, value in inputs.items()
    }


def _load(class_name: str, name: str, folder: Path, **options: object) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, class_name).from_pretrained(folder, **options)
    except (OSError, ValueError, RuntimeError) as error:
        raise SetupError(f"Could not load {name} as {class_name}: {str(error).splitlines()[0]}") from error
