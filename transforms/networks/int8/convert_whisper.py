"""Converts Whisper's encoder and its decoder step: `python -m THIS NAME FOLDER`."""

import sys
from pathlib import Path

from gift.transforms.networks.whisper_config import read_config


def convert(name: str, folder: Path) -> None:
    import torch  # Here, since the process that only runs the graphs imports this module too.

    from gift.transforms.networks.int8.onnx_export import export_onnx
    from gift.transforms.networks.whisper_network import load_halves

    encoder, decoder_step = load_halves(name)
    config = read_config(name)
    mel = torch.zeros(1, config.num_mel_bins, 2 * config.max_source_positions)
    cross_attention = export_onnx(encoder, [mel], folder / "encoder.onnx")
    tokens = torch.zeros(2, dtype=torch.long)
    position = torch.ones(1, dtype=torch.long)
    past = torch.zeros(config.past_shape(hypotheses=2, steps=1))
    inputs = [tokens, position, past, *cross_attention]
    export_onnx(decoder_step, inputs, folder / "decoder_step.onnx", varying={0: [0], 2: [1, 3]})


if __name__ == "__main__":
    convert(sys.argv[1], Path(sys.argv[2]))
