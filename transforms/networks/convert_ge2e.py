"""Writes GE2E's speaker network as an ONNX graph, so that running it needs no torch."""

from pathlib import Path

from gift.transforms.networks.catalogue import locate

WEIGHTS, GRAPH = "pretrained.pt", "ge2e.onnx"
BANDS = 40
_WIDTH = 256
_LAYERS = 3


def convert(name: str, folder: Path) -> None:
    import torch  # Here, since the process that only runs the graph imports this module too.

    from gift.transforms.networks.int8.onnx_export import export_float

    network = torch.nn.Module()
    network.lstm = torch.nn.LSTM(BANDS, _WIDTH, _LAYERS, batch_first=True)
    network.linear = torch.nn.Linear(_WIDTH, _WIDTH)
    weights = torch.load(locate(name) / WEIGHTS, map_location="cpu", weights_only=True)["model_state"]
    network.load_state_dict({key: weights[key] for key in network.state_dict()})

    def forward(windows: torch.Tensor) -> torch.Tensor:
        """[windows, frames, bands] -> [width]"""
        start = windows.new_zeros(_LAYERS, windows.shape[0], _WIDTH)
        _, (last_states, _) = network.lstm(windows, (start, start))
        return torch.nn.functional.normalize(torch.relu(network.linear(last_states[-1])), dim=1).mean(0)

    network.forward = forward
    export_float(network, [torch.zeros(2, 8, BANDS)], folder / GRAPH, varying={0: [0, 1]})
