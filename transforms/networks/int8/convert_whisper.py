"""Converts Whisper's encoder and its decoder step."""

from pathlib import Path

from gift.transforms.networks.whisper_config import read_config

_EXAMPLE_STATES = 64


def convert(name: str, folder: Path) -> None:
    import torch  # Here, since the process that only runs the graphs imports this module too.

    from gift.transforms.networks.int8.onnx_export import export_onnx
    from gift.transforms.networks.whisper_network import load_halves

    encoder, decoder_step = load_halves(name)
    config = read_config(name)
    mel = torch.zeros(1, config.num_mel_bins, 2 * _EXAMPLE_STATES)
    padding = [torch.zeros(1, 2, config.d_model) for _ in range(2 * config.encoder_layers)]
    varying = {0: [2]} | {at: [1] for at in range(1, len(padding) + 1)}
    encoded = export_onnx(encoder, [mel, *padding], folder / "encoder.onnx", varying)

    tokens = torch.zeros(2, dtype=torch.long)
    position = torch.ones(1, dtype=torch.long)
    past = torch.zeros(config.past_shape(rows=2, steps=1))
    bias = torch.zeros(2, _EXAMPLE_STATES)
    cross = [torch.stack([part, part]) for part in encoded[: 2 * config.decoder_layers]]
    varying = {0: [0], 2: [1, 3], 3: [0, 1]} | {at: [0, 2] for at in range(4, len(cross) + 4)}
    inputs = [tokens, position, past, bias, *cross]
    export_onnx(decoder_step, inputs, folder / "decoder_step.onnx", varying, by_token=True)
