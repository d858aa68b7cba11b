"""Why a machine's GPU cannot be used."""

import os
import platform
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

_PCI_DEVICES = Path("/sys/bus/pci/devices")
_NVIDIA, _DISPLAY_CLASS = "0x10de", "0x03"


def has_nvidia_driver() -> bool:
    return bool(shutil.which("nvidia-smi")) or os.path.exists("/dev/nvidiactl")


def gpu_problem() -> str | None:
    """None where there is no GPU, or it works. Only an NVIDIA driver costs the import of torch."""
    if has_nvidia_driver():
        return _cuda_problem()
    if _has_nvidia_card():
        return "an NVIDIA card is fitted, but no driver is found; install one, or start the container with --gpus all"
    if sys.platform == "darwin" and platform.machine() == "arm64":
        return "gift does not use Apple's GPU"
    if os.path.exists("/dev/kfd"):
        return "gift looks for NVIDIA's GPUs only; with torch's ROCm build, try GIFT_DEVICE=cuda"
    return None


def _has_nvidia_card() -> bool:
    cards = (path.parent for path in _PCI_DEVICES.glob("*/vendor") if path.read_text().strip() == _NVIDIA)
    return any((card / "class").read_text().startswith(_DISPLAY_CLASS) for card in cards)


def _cuda_problem() -> str | None:
    import torch

    if not torch.version.cuda:
        return f"torch {torch.__version__} is a build without CUDA; install its CUDA build, as a fresh `make` does"
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        if torch.cuda.is_available():
            return _kernel_problem()
    if (hidden := os.environ.get("CUDA_VISIBLE_DEVICES")) in ("", "-1"):
        return f"CUDA_VISIBLE_DEVICES is {hidden!r}, which hides every GPU"
    said = "".join(f"; torch says: {str(complaint.message).splitlines()[0]}" for complaint in complaints[:1])
    return f"torch, built for CUDA {torch.version.cuda}, cannot start it; {_driver()}{said}"


def _kernel_problem() -> str | None:
    """torch calls a GPU available even where it has no kernels for it, as for a V100 under CUDA 13."""
    import torch

    built_for = [int(name.partition("_")[2].rstrip("af")) for name in torch.cuda.get_arch_list()]
    major, minor = torch.cuda.get_device_capability()
    if 10 * major + minor >= (oldest := min(built_for, default=0)):
        return None
    return (
        f"the {torch.cuda.get_device_name()} has compute capability {major}.{minor}, and this torch needs "
        f"{oldest / 10:.1f}; install torch's build for CUDA 12.6"
    )


def _driver() -> str:
    if not shutil.which("nvidia-smi"):
        return "nvidia-smi is missing"
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    done = subprocess.run(query, capture_output=True, text=True)
    first = (done.stdout + done.stderr).strip().partition("\n")[0]
    return f"nvidia-smi says: {first}" if done.returncode else f"the driver is {first}, and CUDA 13 needs 580 or later"
