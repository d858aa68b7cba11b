"""Unit vectors that tell voices apart: GE2E weights, or any x-vector model in transformers' layout."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gift.runtime.pretrained import load_preprocessor, load_pretrained, to_model
from gift.schemas.types import SAMPLE_RATE
from gift.transforms.networks import convert_ge2e
from gift.transforms.networks.catalogue import locate, revision
from gift.transforms.networks.int8 import onnx_graphs

_FEWEST_SAMPLES = SAMPLE_RATE // 2
# What GE2E was trained on: 1.6 s of linear mel bands, at -30 dBFS.
_WINDOW_FRAMES = 160
_FFT_SAMPLES = 400
_HOP_SAMPLES = 160
_LEVEL = 10 ** (-30 / 20)


class SpeakerEncoder:
    def __init__(self, name: str) -> None:
        self._embed = _Ge2e(name) if (locate(name) / convert_ge2e.WEIGHTS).exists() else _XVector(name)

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        vector = self._embed(np.pad(samples, (0, max(0, _FEWEST_SAMPLES - len(samples)))))
        return vector / max(float(np.linalg.norm(vector)), 1e-12)


class _Ge2e:
    def __init__(self, name: str) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor

        self._graph = onnx_graphs.opened(onnx_graphs.converted(convert_ge2e, name, revision(name)) / convert_ge2e.GRAPH)
        self._bands = FeatureExtractor.get_mel_filters(SAMPLE_RATE, _FFT_SAMPLES, convert_ge2e.BANDS).T
        self._stft = FeatureExtractor.stft

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        sound = samples * _LEVEL / max(float(np.sqrt(np.mean(samples**2))), 1e-6)
        window = np.hanning(_FFT_SAMPLES + 1)[:-1]
        spectrum = self._stft(sound, _FFT_SAMPLES, _HOP_SAMPLES, window=window, return_complex=True)
        mel = (np.abs(spectrum.T) ** 2 @ self._bands).astype(np.float32)
        windows = sliding_window_view(mel, min(_WINDOW_FRAMES, len(mel)), axis=0)[:: _WINDOW_FRAMES // 4]
        return self._graph(np.ascontiguousarray(windows.transpose(0, 2, 1)))[0]


class _XVector:
    def __init__(self, name: str) -> None:
        self._model = load_pretrained("AutoModelForAudioXVector", name)
        self._extractor = load_preprocessor("AutoFeatureExtractor", name)

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        inputs = self._extractor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        return self._model(**to_model(inputs, self._model)).embeddings[0].float().cpu().numpy()
