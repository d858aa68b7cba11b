"""Converts a tower of an open_clip model."""

import json
from pathlib import Path

from gift.transforms.networks import open_clip_loader


def convert(name: str, tower: str, image_size: int | None, folder: Path) -> None:
    import torch  # Here, since the process that only runs the graph imports this module too.

    from gift.transforms.networks.int8.attention import fuse_attention
    from gift.transforms.networks.int8.onnx_export import export_onnx
    from gift.transforms.networks.int8.smoothing import smooth

    model = open_clip_loader.load_model(name, image_size)
    config = model.visual.preprocess_cfg
    (folder / "preprocess.json").write_text(json.dumps(config))
    if tower == "image":
        size = open_clip_loader.image_size_of(config)
        model.forward = model.encode_image
        example = torch.zeros(1, 3, *size)
        smooth(model.visual, model.encode_image, size)
        fuse_attention(model.visual)
    else:
        torch.backends.mha.set_fastpath_enabled(False)  # The fused operator has no ONNX form.
        model.forward = model.encode_text
        example = torch.from_numpy(open_clip_loader.load_tokenizer(name)(["a photo"]))
    export_onnx(model, [example], folder / "tower.onnx")
