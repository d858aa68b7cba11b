"""Unit vectors that tell voices apart: GE2E weights, or any x-vector model in transformers' layout."""

import numpy as np
import torch
from faster_whisper.feature_extractor import FeatureExtractor

from gift.runtime.pretrained import load_preprocessor, load_pretrained, to_model
from gift.schemas.types import SAMPLE_RATE
from gift.transforms.networks.catalogue import locate

_FEWEST_SAMPLES = SAMPLE_RATE // 2
# What GE2E was trained on: 1.6 s of linear mel bands, at -30 dBFS.
_WINDOW_FRAMES = 160
_BANDS = 40
_FFT_SAMPLES = 400
_HOP_SAMPLES = 160
_LEVEL = 10 ** (-30 / 20)
_WIDTH = 256
_LAYERS = 3


class SpeakerEncoder:
    def __init__(self, name: str) -> None:
        weights = locate(name) / "pretrained.pt"
        self._embed = _Ge2e(str(weights)) if weights.exists() else _XVector(name)

    @torch.inference_mode()
    def __call__(self, samples: np.ndarray) -> np.ndarray:
        samples = np.pad(samples, (0, max(0, _FEWEST_SAMPLES - len(samples))))
        return torch.nn.functional.normalize(self._embed(samples).float(), dim=0).cpu().numpy()


class _Ge2e(torch.nn.Module):
    def __init__(self, path: str) -> None:
        super().__init__()
        self.lstm = torch.nn.LSTM(_BANDS, _WIDTH, _LAYERS, batch_first=True)
        self.linear = torch.nn.Linear(_WIDTH, _WIDTH)
        weights = torch.load(path, map_location="cpu", weights_only=True)["model_state"]
        self.load_state_dict({name: weights[name] for name in self.state_dict()})
        self._bands = torch.from_numpy(FeatureExtractor.get_mel_filters(SAMPLE_RATE, _FFT_SAMPLES, _BANDS).T).float()

    def forward(self, samples: np.ndarray) -> torch.Tensor:
        sound = torch.from_numpy(samples)
        sound = sound * _LEVEL / sound.square().mean().sqrt().clamp_min(1e-6)
        window = torch.hann_window(_FFT_SAMPLES)
        spectrum = torch.stft(sound, _FFT_SAMPLES, _HOP_SAMPLES, window=window, return_complex=True)
        mel = spectrum.abs().square().T @ self._bands
        windows = mel.unfold(0, min(_WINDOW_FRAMES, len(mel)), _WINDOW_FRAMES // 4).transpose(1, 2)
        _, (last_states, _) = self.lstm(windows)
        vectors = torch.relu(self.linear(last_states[-1]))
        return torch.nn.functional.normalize(vectors, dim=1).mean(0)


class _XVector:
    def __init__(self, name: str) -> None:
        self._model = load_pretrained("AutoModelForAudioXVector", name)
        self._extractor = load_preprocessor("AutoFeatureExtractor", name)

    def __call__(self, samples: np.ndarray) -> torch.Tensor:
        inputs = self._extractor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        return self._model(**to_model(inputs, self._model)).embeddings[0]
