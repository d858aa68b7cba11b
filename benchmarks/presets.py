"""Peak GPU memory and time of a training step, for the GPU presets at full size and with the longest inputs.

Weights are random, as neither figure depends on them; `paper` borrows SmolVLM's tokenizer.
"""

import gc
import shutil
import time

import torch
import transformers
from msgspec.structs import replace
from PIL import Image

from benchmarks.shared import print_table, scratch
from gift.model.example import Example, Pictures, Sound
from gift.model.preflight import memory_needed
from gift.model.sampler import Hint
from gift.model.settings import PRESETS, TRAINING_STAGES
from gift.model.vegas import Vegas
from gift.runtime.pretrained import load_config, load_preprocessor
from gift.schemas.types import Word


def random_backbone(preset):
    folder, tokenizer = scratch(f"presets/{preset}"), load_preprocessor("AutoTokenizer", PRESETS["base"].model.backbone)
    if preset == "paper":  # transformers' defaults are Video-LLaVA-7B's sizes.
        config = transformers.VideoLlavaConfig()
        config.text_config.vocab_size = len(tokenizer)
    else:
        config = load_config(PRESETS[preset].model.backbone)
    with torch.device("cuda"):
        transformers.AutoModelForImageTextToText.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def longest_example(model):
    sizes = model.sizes
    patches = model.backbone.encode_images([Image.new("RGB", (64, 64))] * 32, is_video=True).float().cpu()
    pictures = Pictures(list(range(32)), torch.randn(32, 768) / 28, lambda at: patches[list(at)], True)
    words = [Word(at, at + 1, "word", None, 1.0) for at in range(sizes.subtitle_tokens)]
    hint, audio = Hint(torch.randn(64, 768), torch.randn(768) / 28), Sound(0, torch.randn(25 * sizes.audio_tokens, 768))
    return Example("Why? " * 30, "word " * sizes.response_tokens, pictures, hint, audio, words, range(8))


def rows(preset):
    settings = PRESETS[preset]
    settings = replace(settings, model=replace(settings.model, backbone=str(folder := random_backbone(preset))))
    model = Vegas(settings.model, torch.bfloat16).place(torch.device("cuda"))
    model.llm.activation_checkpointing_enable({"use_reentrant": False})
    batch = [longest_example(model)] * settings.batch_size
    for stage in TRAINING_STAGES:
        optimizer = torch.optim.AdamW(model.enter_stage(stage), 1e-4)
        gc.collect()
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
        for _ in range(3):
            began = time.monotonic()
            with torch.autocast("cuda", torch.bfloat16):
                loss = sum(model(batch)).mean()
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            assert loss.isfinite()
        yield {
            "preset": preset,
            "stage": stage,
            "peak GiB": torch.cuda.max_memory_reserved() / 2**30,
            "estimated GiB": memory_needed(settings, 2) / 2**30,
            "seconds a record": (time.monotonic() - began) / len(batch),
        }
    shutil.rmtree(folder)


if __name__ == "__main__":
    print(torch.cuda.get_device_name())
    for name in ("base", "paper"):
        print_table(list(rows(name)))
