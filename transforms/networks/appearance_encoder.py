"""DINOv2's features of small pictures: one vector for the whole, and one for each patch."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from gift.runtime.pretrained import load_pretrained

SIDE_IN_PATCHES = 8
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
_BATCH = 16


class AppearanceEncoder:
    def __init__(self, name: str) -> None:
        self._model = load_pretrained("AutoModel", name)
        self._side = SIDE_IN_PATCHES * self._model.config.patch_size

    @torch.inference_mode()
    def __call__(self, pictures: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """[pictures, width] and [pictures, rows, columns, width]."""
        sized = np.stack([cv2.resize(picture, (self._side,) * 2, interpolation=cv2.INTER_AREA) for picture in pictures])
        pixels = torch.from_numpy((sized / np.float32(255) - _MEAN) / _DEVIATION).permute(0, 3, 1, 2)
        batches = (batch.to(self._model.device, self._model.dtype) for batch in pixels.split(_BATCH))
        states = (
            torch.cat([self._model(pixel_values=batch).last_hidden_state for batch in batches]).float().cpu().numpy()
        )
        patches = states[:, -(SIDE_IN_PATCHES**2) :]
        return states[:, 0], patches.reshape(len(pictures), SIDE_IN_PATCHES, SIDE_IN_PATCHES, -1)
