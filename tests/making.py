"""Test media from ffmpeg's generators and a synthetic voice, and ways to run gift on it."""

import functools
import io
import json
import re
import subprocess
import sys

import numpy as np
import soundfile
from click.testing import CliRunner
from PIL import Image

from gift.cli import main
from gift.pipelines.clip_stages import stages_until
from gift.pipelines.settings import Settings
from gift.runtime.ffmpeg import program
from gift.settings import resolve
from gift.transforms.clip import ClipView
from gift.transforms.decode.stage import decode_source
from gift.transforms.elements import Source
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.scheduler import run_stage
from gift.transforms.engine.store import Store
from gift.transforms.ingest.identify import identify

GIFT = [sys.executable, "-m", "gift"]
PROTECTED_TRAITS = re.compile(
    r"\b(?:(?:wo)?m[ae]n|(?:fe)?male|boy|girl|lady|gentleman|s?he|his|her|young\w*|old\w*|elderly|child|teen\w*|aged"
    r"|asian|african|european|latin[oa]|(?:black|white|brown) person|skin\w*|bald|pregnant|wheelchair|disabled|sick)\b",
    re.IGNORECASE,
)
_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium"
_SENTENCE_PAUSE = 0.4


def ffmpeg(arguments, target, *more):
    subprocess.run([program("ffmpeg"), "-v", "error", "-y", *more, *arguments.split(), f"file:{target}"], check=True)
    return target


def pattern(target, seconds=2, tone=440):
    inputs = f"-f lavfi -i testsrc2=s=160x120:r=25:d={seconds} -f lavfi -i sine={tone}:d={seconds}"
    return ffmpeg(f"{inputs} -pix_fmt yuv420p -movflags +faststart -f mp4", target)


def speech(target, text):
    """A WAV file of the text in a synthetic voice, the same every time, with a pause after each sentence."""
    from piper import SynthesisConfig

    voice = _voice()
    rate, pieces = voice.config.sample_rate, []
    for sentence in voice.synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0)):
        pieces += [sentence.audio_float_array, np.zeros(int(_SENTENCE_PAUSE * rate))]
    soundfile.write(target, np.concatenate(pieces), rate)
    return target


@functools.cache
def _voice():
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", _VOICE + end) for end in (".onnx", ".onnx.json")))


def clips_of(path, folder, *stages, annotations=(), **overrides):
    """The file's clips after decoding and the given stages, without Beam."""
    store, settings = Store(str(folder / "work")), resolve(Settings(), None, overrides)
    identity = identify(str(path), store, settings.ingest)
    source = Source(source_id=identity.source_id, uri=str(path), probe=identity.probe, annotations=list(annotations))
    return clips_after(source, store, *stages, **overrides)


def clips_after(source, store, *stages, **overrides):
    settings = resolve(Settings(), None, overrides)
    refs = decode_source(source, store, settings.decode, settings.ingest)[0]
    for stage in stages:
        refs = list(run_stage(CachedStage(stage, store), refs))
    return [ClipView(ref, store) for ref in refs]


def scene_stages(**overrides):
    """The stages that a clip's scene comes from."""
    stages = stages_until(resolve(Settings(), None, overrides), None, "people")
    return [stage for stage in stages if stage.name != "embed"]


def hearing_stages():
    return scene_stages(**{"perceive.faces.enabled": False})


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
