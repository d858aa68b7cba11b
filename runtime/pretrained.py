"""Loads a transformers model for inference, and refuses one whose weights are incomplete."""

from typing import Any

from gift.runtime.devices import device
from gift.runtime.errors import SetupError
from gift.runtime.hub import locate


def load_pretrained(class_name: str, name: str, **options: Any) -> Any:
    import torch

    dtype = torch.float16 if device() != "cpu" else torch.float32
    # Left to itself, transformers swaps layers for kernels that it downloads, at no pinned version.
    model, report = _load(class_name, name, dtype=dtype, output_loading_info=True, use_kernels=False, **options)
    if missing := sorted(report["missing_keys"]):
        raise SetupError(f"{name} has no weights for {missing[0]}, so it cannot serve as {class_name}.")
    return model.to(device()).eval().requires_grad_(False)


def load_preprocessor(class_name: str, name: str, **options: Any) -> Any:
    return _load(class_name, name, **options)


def to_model(inputs: Any, model: Any) -> dict[str, Any]:
    """The inputs on the model's device, floats in its precision."""
    return {
        key: value.to(model.device, model.dtype if value.is_floating_point() else value.dtype)
        for key, value in inputs.items()
    }


def _load(class_name: str, name: str, **options: Any) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, class_name).from_pretrained(locate(name), **options)
    except (OSError, ValueError, RuntimeError) as error:
        raise SetupError(f"Could not load {name} as {class_name}: {str(error).splitlines()[0]}") from error
