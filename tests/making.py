"""Test media from ffmpeg's generators and a synthetic voice, and ways to run gift on it."""

import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from gift.cli import main
from gift.pipelines.settings import Settings
from gift.runtime.ffmpeg import program
from gift.settings import resolve
from gift.transforms.clip import ClipView
from gift.transforms.decode.stage import decode_source
from gift.transforms.elements import Source
from gift.transforms.engine.stage import CachedStage
from gift.transforms.engine.store import Store
from gift.transforms.ingest.identify import identify

GIFT = [sys.executable, "-m", "gift"]


def ffmpeg(arguments, target, *more):
    subprocess.run([program("ffmpeg"), "-v", "error", "-y", *more, *arguments.split(), f"file:{target}"], check=True)
    return target


def pattern(target, seconds=2, tone=440):
    inputs = f"-f lavfi -i testsrc2=s=160x120:r=25:d={seconds} -f lavfi -i sine={tone}:d={seconds}"
    return ffmpeg(f"{inputs} -pix_fmt yuv420p -movflags +faststart -f mp4", target)


def speech(target, text):
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng, the synthetic voice, is not installed")
    subprocess.run(["espeak-ng", "-s", "150", "-w", str(target), text], check=True)
    return target


def clips_of(path, folder, *stages, annotations=(), **overrides):
    """The file's clips after decoding and the given stages, without Beam."""
    store, settings = Store(str(folder / "work")), resolve(Settings(), None, overrides)
    identity = identify(str(path), store, settings.ingest)
    source = Source(source_id=identity.source_id, uri=str(path), probe=identity.probe, annotations=list(annotations))
    refs = decode_source(source, store, settings.decode, settings.ingest)[0]
    for stage in stages:
        refs = list(map(CachedStage(stage, store), refs))
    return [ClipView(ref, store) for ref in refs]


def pixels(jpeg):
    return np.asarray(Image.open(io.BytesIO(jpeg)).convert("RGB")).astype(int)


def gift(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def gift_json(*arguments):
    result = gift(*arguments[:1], "--json", *arguments[1:])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def failures(out):
    return [json.loads(line) for line in (out / "failures.jsonl").read_text().splitlines()]
