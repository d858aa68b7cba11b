"""Fits the expression network: `python -m fitting.faces`. It takes about 20 minutes of one core."""

import tempfile
import warnings
from pathlib import Path

import msgspec
import numpy as np
import onnx
import torch
from onnxruntime import quantization
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from benchmarks.shared import scratch
from fitting import face_data, face_training
from fitting.face_augmentation import augmented
from fitting.linear_head import HEADS
from gift.transforms.networks.expression_network import CARD, GRAPH, SIDE, NetworkCard, logits_of, network_input
from gift.transforms.networks.int8.onnx_graphs import opened

PRECISION = 0.85
_TRAINED_ON = "RAF-DB and FER-2013, training splits"
_LICENCE = "RAF-DB: non-commercial research only. FER-2013 states no licence"
_EXACT_LAYERS = ("/conv1/", "/act1/", "/maxpool/", "/layer1/")  # In 8 bits they would treble the logits' error.
_RANGE_BATCHES, _BATCH = 8, 32


class _RangeFaces(quantization.CalibrationDataReader):
    """Faces that show the quantiser how large each layer's outputs get."""

    def __init__(self, faces: np.ndarray) -> None:
        random = np.random.default_rng(0)
        batches = faces[random.choice(len(faces), (_RANGE_BATCHES, _BATCH))]
        self._inputs = ({"faces": network_input([augmented(face, random) for face in batch])} for batch in batches)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)


def export(network: torch.nn.Module, faces: np.ndarray, graph: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact, example = Path(folder) / GRAPH, (torch.zeros(1, 3, SIDE, SIDE),)
        torch.onnx.export(network, example, exact, input_names=["faces"], dynamic_axes={"faces": [0]}, dynamo=False)
        quantization.quantize_static(
            exact,
            graph,
            _RangeFaces(faces),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool"],
            nodes_to_exclude=[node.name for node in onnx.load(exact).graph.node if node.name.startswith(_EXACT_LAYERS)],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # AVX2's multiply-add saturates on weights of 8 bits.
        )


def class_weights(labels: np.ndarray) -> np.ndarray:
    """They sum to one, and every class has an equal part."""
    _, classes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return 1 / (counts[classes] * len(counts))


def calibrated(graph: Path, faces: face_data.Faces) -> NetworkCard:
    """The temperature that fits best, and the lowest threshold at which enough claims are right."""
    labels, classes = np.unique(faces["label"], return_inverse=True)
    run, weights = opened(graph), class_weights(classes)
    logits = np.vstack([logits_of(run, [face]) for face in faces["face"]])
    temperature = minimize_scalar(
        lambda heat: -log_softmax(logits / heat, 1)[np.arange(len(classes)), classes] @ weights, bounds=(0.1, 10)
    ).x
    confidence, right = softmax(logits / temperature, 1).max(1), logits.argmax(1) == classes
    order = np.argsort(-confidence)
    coverage = np.cumsum(weights[order])
    last = np.flatnonzero(np.cumsum((weights * right)[order]) / coverage >= PRECISION).max()
    threshold = round(float(confidence[order[last]]), 3)
    print(f"face: accuracy {right @ weights:.3f}, threshold {threshold}, coverage {coverage[last]:.3f}")
    return NetworkCard(labels.tolist(), threshold, round(float(temperature), 3), _TRAINED_ON, _LICENCE)


def main() -> None:
    fitting, calibration = face_data.fitting_and_calibration()
    folder, checkpoint = HEADS / "face", scratch("features") / "face-training.pt"
    export(face_training.trained(fitting, checkpoint), fitting["face"], folder / GRAPH)
    card = calibrated(folder / GRAPH, calibration)
    (folder / CARD).write_bytes(msgspec.json.format(msgspec.json.encode(card)) + b"\n")
    checkpoint.unlink()


if __name__ == "__main__":
    main()
