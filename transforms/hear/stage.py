"""The hear stage: the encoder's states over a clip's whole sound, the gaps between lines included."""

import numpy as np
from msgspec import Struct

from gift.transforms.clip import ClipView
from gift.transforms.engine.backends import ONNX_INT8
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.hear.states import ENCODER, LAYERS, WIDTH, hear, load_encoder
from gift.transforms.networks.catalogue import revision
from gift.transforms.networks.speech_encoder import SpeechEncoder


class Heard(Struct, frozen=True):
    states: bytes  # float16, [steps, layers, width]


class Hear(Stage):
    """It runs only if a perceiver names it among its needs."""

    name = "hear"
    needs = ("audio",)
    backend = ONNX_INT8
    memory = Memory(models=0.2, batch=0.1)
    thread_safe = True

    def revisions(self) -> dict[str, str]:
        return {"hearing": revision(ENCODER)}

    def load(self) -> SpeechEncoder:
        return load_encoder()

    def without_models(self, clip: ClipView) -> Heard | None:
        return None if clip.samples.any() else Heard(b"")

    def run(self, clip: ClipView, models: SpeechEncoder) -> Heard:
        return Heard(hear(models, clip.samples).tobytes())


def heard_states(clip: ClipView) -> np.ndarray:
    """[steps from the clip's start, layers, width]; no steps where the clip is silent. Needs `hear`."""
    return np.frombuffer(clip.result(Hear.name, Heard).states, np.float16).reshape(-1, len(LAYERS), WIDTH)
