"""Loads pretrained parts from a hub name or a folder."""

from typing import Any

import transformers

from gift.runtime.errors import SetupError


def load(class_name: str, name: str, **options: Any) -> Any:
    """From the local cache where it is there, so that a second run needs no network."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    loader, (repository, _, revision) = getattr(transformers, class_name), name.partition("@")
    has_weights = "Model" in class_name
    options |= {"revision": revision or "main"}
    if has_weights:  # Kernels would be downloaded too.
        options |= {"output_loading_info": True, "use_kernels": False}
    try:
        try:
            loaded = loader.from_pretrained(repository, local_files_only=True, **options)
        except (OSError, ValueError):
            loaded = loader.from_pretrained(repository, **options)
    except (OSError, ValueError) as error:
        raise SetupError(f"Could not load {name}: {str(error).splitlines()[0]}") from error
    if not has_weights:
        return loaded
    if missing := sorted(loaded[1]["missing_keys"]):
        raise SetupError(f"{name} has no weights for {missing[0]}.")
    return loaded[0].eval().requires_grad_(False)
