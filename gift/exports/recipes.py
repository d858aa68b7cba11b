"""Each trainer's configuration for an export, and the command that starts it. All tune LoRA on the language model."""

import glob
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

CONFIGURATION_FILE = "train.yaml"
_SEEING_MODEL, _HEARING_MODEL = "Qwen/Qwen3-VL-4B-Instruct", "Qwen/Qwen2.5-Omni-3B"
_LONGEST_ROW = 16_384  # Tokens. A minute of video and its subtitles are far over the trainers' defaults.
_FRAMES, _PIXELS_A_FRAME = 64, 448 * 252
_SCHEDULE = {
    "num_train_epochs": 1,
    "per_device_train_batch_size": 1,
    "gradient_accumulation_steps": 8,
    "learning_rate": 1e-4,
    "logging_steps": 10,
    "bf16": True,
    "report_to": "none",
}


class Setup(NamedTuple):
    home: Path
    splits: Sequence[str]
    hears: bool


class Recipe(NamedTuple):
    command: list[str]
    configuration: dict[str, Any] | None


def llama_factory(setup: Setup) -> Recipe:
    own = {
        "model_name_or_path": _HEARING_MODEL if setup.hears else _SEEING_MODEL,
        "template": "qwen2_omni" if setup.hears else "qwen3_vl_nothink",
        "stage": "sft",
        "do_train": True,
        "finetuning_type": "lora",
        "dataset_dir": str(setup.home),
        "dataset": "gift_train",
        "cutoff_len": _LONGEST_ROW,
        "video_maxlen": _FRAMES,
        "video_max_pixels": _PIXELS_A_FRAME,
    }
    if "validation" in setup.splits:
        own |= {"eval_dataset": "gift_validation", "eval_strategy": "epoch", "per_device_eval_batch_size": 1}
    return _recipe(["llamafactory-cli", "train"], setup, own)


def ms_swift(setup: Setup) -> Recipe:
    own = {
        "ENV": {"FPS_MAX_FRAMES": _FRAMES, "VIDEO_MAX_TOKEN_NUM": 128, "ENABLE_AUDIO_OUTPUT": 0},
        "model": _HEARING_MODEL if setup.hears else _SEEING_MODEL,
        "use_hf": True,
        "tuner_type": "lora",
        "dataset": [str(setup.home / "train.jsonl")],
        "max_length": _LONGEST_ROW,
        "strict": True,  # Else a row that fails is replaced by another, with a warning.
    }
    if "validation" in setup.splits:
        own["val_dataset"] = [str(setup.home / "validation.jsonl")]
    return _recipe(["swift", "sft"], setup, own)


def trl(setup: Setup) -> Recipe:
    return _recipe(["trl", "sft", "--config"], setup, _for_trl(setup) | {"assistant_only_loss": True})


def trl_dpo(setup: Setup) -> Recipe:
    return _recipe(["trl", "dpo", "--config"], setup, _for_trl(setup) | {"learning_rate": 1e-5})


def llava(setup: Setup) -> Recipe:
    """LLaVA-NeXT has no configuration file; these replace the data flags of its own fine-tuning script."""
    folders = ["--video_folder", str(setup.home), "--image_folder", str(setup.home)]
    return Recipe(["--data_path", str(setup.home / "train.json"), *folders], None)


def _for_trl(setup: Setup) -> dict[str, Any]:
    return {
        "model_name_or_path": _SEEING_MODEL,
        "use_peft": True,
        "lora_target_modules": ["q_proj", "k_proj", "v_proj", "o_proj"],
        "datasets": [{"path": "json", "data_files": glob.escape(str(setup.home / "train.jsonl"))}],
        "max_length": None,  # The default cuts into the frames.
    }


def _recipe(command: list[str], setup: Setup, own: dict[str, Any]) -> Recipe:
    configuration = own | {"output_dir": str(setup.home / "run")}
    configuration |= {name: value for name, value in _SCHEDULE.items() if name not in own}
    return Recipe([*command, str(setup.home / CONFIGURATION_FILE)], configuration)
