"""Sets up the plain script and Data-Juicer, and gives the commands that are timed."""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.shared import scratch
from benchmarks.speed.corpora import QUESTIONS
from gift.pipelines.settings import Settings
from gift.runtime.ffmpeg import program
from gift.runtime.user_cache import cached_folder
from gift.transforms.networks.catalogue import locate

# The versions of torch and transformers are those of its `generic` extra.
_JUICER = ["py-data-juicer==1.6.1", "torch==2.8.0", "transformers==4.57.1", "sentencepiece", "protobuf", "av"]
_JUICER += ["opencv-python-headless"]
_OPENAI_NAMES = {
    "model.": "",
    "layers.": "blocks.",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
}


def plain_command(frames: dict[str, list[int]], result: Path) -> list[str]:
    settings = Settings()
    weights = cached_folder("benchmarks/speed/whisper", lambda new: _as_openai(locate(settings.transcribe.model), new))
    job = {"whisper": str(weights / "model.pt"), "clip": settings.embed.model, "questions": QUESTIONS, "videos": frames}
    (path := result.with_name("plain-job.json")).write_text(json.dumps(job))
    with_ffmpeg = f"PATH={Path(program('ffmpeg')).parent}:{os.environ['PATH']}"
    return ["env", with_ffmpeg, sys.executable, "-m", "benchmarks.speed.plain", str(path), str(result)]


def juicer_command(videos: list[Path], result: Path) -> list[str]:
    """It has no Whisper operator, so it only samples frames, embeds them and scores them against the questions."""
    environment = cached_folder("benchmarks/speed/data-juicer", _install_juicer)
    samples = [{"text": f"<__dj__video> {' '.join(QUESTIONS)}", "videos": [str(video)]} for video in videos]
    (listing := scratch("speed") / "juicer-samples.jsonl").write_text("".join(f"{json.dumps(s)}\n" for s in samples))
    operator = {"hf_clip": str(locate(Settings().embed.model)), "frame_sampling_method": "uniform", "frame_num": 32}
    recipe = {
        "project_name": "bench",
        "dataset_path": str(listing),
        "export_path": str(result),
        "np": 1,
        "use_cache": False,
        "keep_stats_in_res_ds": True,
        "process": [{"video_frames_text_similarity_filter": operator | {"min_score": -1.0}}],
    }
    (path := scratch("speed") / "juicer-recipe.yaml").write_text(json.dumps(recipe))
    return [str(environment / "venv/bin/dj-process"), "--config", str(path)]


def _install_juicer(folder: Path) -> None:
    uv = [sys.executable, "-m", "uv"]
    subprocess.run([*uv, "venv", "--quiet", "--python", sys.executable, folder / "venv"], check=True)
    options = ["--quiet", "--system-certs", "--compile-bytecode", "--python", folder / "venv/bin/python"]
    subprocess.run([*uv, "pip", "install", *options, *_JUICER], check=True)


def _as_openai(source: Path, folder: Path) -> None:
    """The very weights that gift uses, in openai-whisper's layout."""
    import torch
    from safetensors.torch import load_file

    config, weights = json.loads((source / "config.json").read_text()), {}
    for name, tensor in load_file(source / "model.safetensors").items():
        for old, new in _OPENAI_NAMES.items():
            name = name.replace(old, new)
        weights[name] = tensor
    sizes = {"n_mels": config["num_mel_bins"], "n_vocab": config["vocab_size"]}
    for ours, theirs, positions in (("audio", "encoder", "source"), ("text", "decoder", "target")):
        sizes |= {
            f"n_{ours}_ctx": config[f"max_{positions}_positions"],
            f"n_{ours}_state": config["d_model"],
            f"n_{ours}_head": config[f"{theirs}_attention_heads"],
            f"n_{ours}_layer": config[f"{theirs}_layers"],
        }
    torch.save({"dims": sizes, "model_state_dict": weights}, folder / "model.pt")
