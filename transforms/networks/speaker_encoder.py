"""Unit vectors that tell voices apart: GE2E weights, or any x-vector model in transformers' layout."""

import numpy as np
import torch

from gift.runtime.pretrained import load_preprocessor, load_pretrained, to_model
from gift.schemas.types import SAMPLE_RATE
from gift.transforms.networks.catalogue import locate

_WINDOW_FRAMES = 160  # GE2E was trained on 1.6 s of 40 linear mel bands, at -30 dBFS.


class SpeakerEncoder:
    def __init__(self, name: str) -> None:
        weights = locate(name) / "pretrained.pt"
        self._embed = _Ge2e(str(weights)) if weights.exists() else _XVector(name)

    @torch.inference_mode()
    def __call__(self, samples: np.ndarray) -> np.ndarray:
        samples = np.pad(samples, (0, max(0, SAMPLE_RATE // 2 - len(samples))))
        return torch.nn.functional.normalize(self._embed(samples).float(), dim=0).cpu().numpy()


class _Ge2e(torch.nn.Module):
    def __init__(self, path: str) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor

        super().__init__()
        self.lstm = torch.nn.LSTM(40, 256, 3, batch_first=True)
        self.linear = torch.nn.Linear(256, 256)
        weights = torch.load(path, map_location="cpu", weights_only=True)["model_state"]
        self.load_state_dict({name: weights[name] for name in self.state_dict()})
        self._bands = torch.from_numpy(FeatureExtractor.get_mel_filters(SAMPLE_RATE, 400, 40).T).float()

    def forward(self, samples: np.ndarray) -> torch.Tensor:
        sound = torch.from_numpy(samples)
        sound = sound * 10 ** (-30 / 20) / sound.square().mean().sqrt().clamp_min(1e-6)
        power = torch.stft(sound, 400, 160, window=torch.hann_window(400), return_complex=True).abs().square()
        mel = power.T @ self._bands
        windows = mel.unfold(0, min(_WINDOW_FRAMES, len(mel)), _WINDOW_FRAMES // 4).transpose(1, 2)
        vectors = torch.relu(self.linear(self.lstm(windows)[1][0][-1]))
        return torch.nn.functional.normalize(vectors, dim=1).mean(0)


class _XVector:
    def __init__(self, name: str) -> None:
        self._model = load_pretrained("AutoModelForAudioXVector", name)
        self._extractor = load_preprocessor("AutoFeatureExtractor", name)

    def __call__(self, samples: np.ndarray) -> torch.Tensor:
        inputs = self._extractor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        return self._model(**to_model(inputs, self._model)).embeddings[0]
