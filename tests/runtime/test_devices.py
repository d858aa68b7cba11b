"""A GPU that cannot be used is named. torch and nvidia-smi are made to say what they would on such machines."""

import warnings

import pytest
import torch

from gift.doctor import _gpu
from gift.runtime import devices, gpu_problems


@pytest.fixture(autouse=True)
def machine(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(gpu_problems, "_PCI_DEVICES", tmp_path / "pci")
    monkeypatch.setattr(gpu_problems.os.path, "exists", lambda path: str(path).startswith(str(tmp_path)))
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for name in ("GIFT_DEVICE", "CUDA_VISIBLE_DEVICES"):
        monkeypatch.delenv(name, raising=False)
    cached = (devices.device, devices.cpu_notice, devices.processor)
    for function in cached:
        function.cache_clear()
    yield
    for function in cached:
        function.cache_clear()


def driver(folder, says="535.104", status=0):
    (folder / "nvidia-smi").write_text(f"#!/bin/sh\necho '{says}'\nexit {status}\n")
    (folder / "nvidia-smi").chmod(0o755)


def card(monkeypatch, name, capability):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "sm_120", "compute_120"])
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda *_: name)


def assert_named(capsys, *causes):
    found = _gpu()
    said = capsys.readouterr().err
    assert (devices.device(), found.state) == ("cpu", "unusable") and said.startswith("Running on the CPU, since")
    assert all(cause in found.detail and cause in said for cause in causes)


def test_an_old_driver(monkeypatch, tmp_path, capsys):
    driver(tmp_path)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(warnings.warn("The driver is too old", stacklevel=1)))
    assert_named(capsys, "the driver is 535.104", "580", "torch says: The driver is too old")


def test_a_driver_that_is_not_loaded(tmp_path, capsys):
    driver(tmp_path, "Failed to initialize NVML: Driver/library version mismatch", 18)
    assert_named(capsys, "version mismatch")


def test_a_torch_without_cuda(monkeypatch, tmp_path, capsys):
    driver(tmp_path)
    monkeypatch.setattr(torch.version, "cuda", None)
    assert_named(capsys, "without CUDA")


def test_a_card_too_old_for_torchs_kernels(monkeypatch, tmp_path, capsys):
    driver(tmp_path, "580.65")
    card(monkeypatch, "Tesla V100", (7, 0))
    assert_named(capsys, "Tesla V100 has compute capability 7.0", "needs 7.5")


def test_a_card_without_a_driver(tmp_path, capsys):
    (slot := tmp_path / "pci/0000:01:00.0").mkdir(parents=True)
    (slot / "vendor").write_text("0x10de\n")
    (slot / "class").write_text("0x030200\n")
    assert_named(capsys, "no driver")


def test_a_hidden_card(monkeypatch, tmp_path, capsys):
    driver(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert_named(capsys, "CUDA_VISIBLE_DEVICES")


def test_a_working_card_is_used_without_a_word(monkeypatch, tmp_path, capsys):
    driver(tmp_path, "580.65")
    card(monkeypatch, "NVIDIA L4", (8, 9))
    assert (devices.device(), _gpu().detail, capsys.readouterr().err) == ("cuda", "NVIDIA L4", "")


def test_whoever_chose_the_cpu_is_not_told_again(monkeypatch, tmp_path, capsys):
    driver(tmp_path)
    monkeypatch.setenv("GIFT_DEVICE", "cpu")
    assert (devices.device(), devices.cpu_notice(), capsys.readouterr().err) == ("cpu", None, "")


def test_a_gpu_that_was_asked_for_must_be_there(monkeypatch):
    monkeypatch.setenv("GIFT_DEVICE", "cuda")
    assert _gpu().state == "broken" and "GIFT_DEVICE is cuda, but" in _gpu().detail
