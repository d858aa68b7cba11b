"""HDR (PQ or HLG, BT.2020) to ordinary sRGB, as a look-up table that any build of ffmpeg can apply."""

from pathlib import Path

import numpy as np

_SIZE = 33
_WHITE_NITS = 203  # BT.2408's reference white.
_KNEE = 0.6
_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
_LUMA = np.array([0.2627, 0.6780, 0.0593])


def to_display(signal: np.ndarray, transfer: str) -> np.ndarray:
    """[n, 3] signal values in [0, 1] to sRGB values in [0, 1]."""
    nits = _pq_nits(signal) if transfer == "smpte2084" else _hlg_nits(signal)
    linear = np.clip(nits / _WHITE_NITS @ _TO_BT709.T, 0, None)
    peak = np.maximum(linear.max(1, keepdims=True), 1e-9)
    # Below the knee nothing changes; above it highlights roll off, all channels alike so that hue holds.
    rolled = np.where(peak < _KNEE, peak, _KNEE + (1 - _KNEE) * np.tanh((peak - _KNEE) / (1 - _KNEE)))
    linear = linear * rolled / peak
    return np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def write_table(transfer: str, path: Path) -> None:
    steps = np.linspace(0, 1, _SIZE)
    grid = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], -1).reshape(-1, 3)  # Red runs fastest.
    np.savetxt(path, to_display(grid, transfer), fmt="%.5f", header=f"LUT_3D_SIZE {_SIZE}", comments="")


def _pq_nits(signal: np.ndarray) -> np.ndarray:
    power = signal ** (1 / 78.84375)
    return 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)


def _hlg_nits(signal: np.ndarray) -> np.ndarray:
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return 1000 * (scene @ _LUMA)[:, None] ** 0.2 * scene
