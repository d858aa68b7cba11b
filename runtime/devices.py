"""Where models run."""

import functools
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from gift.runtime.errors import SetupError
from gift.runtime.gpu_problems import gpu_problem, has_nvidia_driver

if TYPE_CHECKING:
    import torch


@functools.cache
def device() -> str:
    """A GPU that cannot be used is named on stderr, which on a worker is its log."""
    if chosen := os.environ.get("GIFT_DEVICE"):
        return chosen
    if notice := cpu_notice():
        print(notice, file=sys.stderr)
    return "cuda" if has_nvidia_driver() and not notice else "cpu"


@functools.cache
def cpu_notice() -> str | None:
    problem = None if os.environ.get("GIFT_DEVICE") else gpu_problem()
    return problem and f"Running on the CPU, since {problem}. GIFT_DEVICE=cpu chooses that without this notice."


def require_device() -> None:
    """A GPU that was asked for must be there."""
    if not device().startswith("cuda"):
        return
    import torch

    problem = gpu_problem() if has_nvidia_driver() or not torch.cuda.is_available() else None
    if problem or not torch.cuda.is_available():
        raise SetupError(f"GIFT_DEVICE is {device()}, but {problem or 'this machine has no GPU'}.")


@functools.cache
def processor() -> str:
    """Its name and the instructions that 8-bit arithmetic depends on; or the GPU's name."""
    if device().startswith("cuda"):
        import torch

        return torch.cuda.get_device_name(device())
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    features = sorted(set(re.findall(r"\b(?:avx2|avx512f|avx512_vnni|avx_vnni|amx_int8|asimddp|i8mm)\b", text)))
    return " ".join([name[1] if name else platform.machine(), *features])


def half_precision() -> "torch.dtype":
    """For a GPU: bfloat16 where it has that itself. An older one emulates it, slowly."""
    import torch

    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def visible_gpus() -> list[str]:
    """The GPUs to deal out, as CUDA_VISIBLE_DEVICES names them. None, where GIFT_DEVICE has made the choice."""
    if os.environ.get("GIFT_DEVICE", "cuda") not in ("cuda", ""):
        return []
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return chosen.replace(",", " ").split()
    if not shutil.which("nvidia-smi"):
        return []
    listed = subprocess.run(["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True)
    return listed.stdout.split() if listed.returncode == 0 else []
