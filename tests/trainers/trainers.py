"""Each trainer in an environment of its own, started by an export's own command."""

import json
import os
import shlex
import subprocess
from importlib.metadata import version
from pathlib import Path

from huggingface_hub import hf_hub_download

from gift.runtime.ffmpeg import program
from gift.runtime.hashing import digest
from gift.runtime.user_cache import cached_folder
from tests.environments import environment
from tests.servers import CHAT_MODEL

HERE = Path(__file__).parent
PACKAGES = {
    "trl": ["trl==1.21.0", "peft"],
    "llama-factory": ["llamafactory==0.9.5", "torchcodec"],
    "ms-swift": ["ms-swift==4.6.0", "qwen-vl-utils", "qwen-omni-utils", "decord"],
}
_TWO_STEPS = {"max_steps": 2, "gradient_accumulation_steps": 1, "logging_steps": 1, "learning_rate": 0.01}
_ON_A_CPU = {"use_cpu": "true", "bf16": "false", "gradient_checkpointing": "false"}


def programs(name):
    requirements = [*PACKAGES[name], *(f"{own}=={version(own).partition('+')[0]}" for own in ("torch", "torchvision"))]
    folder = cached_folder(f"tests/{name}-{digest(requirements)}", lambda new: environment(new / "env", *requirements))
    return folder / "env/bin"


def run(name, command, cache, **variables):
    ffmpeg = Path(program("ffmpeg")).parent
    variables |= {"PATH": f"{programs(name)}:{ffmpeg}:{os.environ['PATH']}", "LD_LIBRARY_PATH": ffmpeg.parent / "lib"}
    variables |= {"HF_HOME": cache, "MODELSCOPE_CACHE": cache, "HF_HUB_OFFLINE": 1, "PYTHONDONTWRITEBYTECODE": ""}
    variables = os.environ | {key: str(value) for key, value in variables.items()}
    done = subprocess.run(list(map(str, command)), env=variables, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]
    return done.stdout


def tiny_model(name, kind):
    """Qwen's own chat template comes with TRL."""
    script = HERE / "tiny_qwen.py"
    (template,) = programs("trl").parent.glob("lib/*/site-packages/trl/chat_templates/qwen3_vl.jinja")

    def save(folder):
        run(name, ["python", script, kind, folder, hf_hub_download(CHAT_MODEL, "tokenizer.json"), template], folder)

    return cached_folder(f"tests/{name}-{kind}-{digest(script.read_text(), PACKAGES[name])}", save)


def two_steps(name, command, kind, output):
    """What the trainer logs of each. Only the model, the device and the length of the run differ from a user's."""
    own = _TWO_STEPS | _ON_A_CPU | {"output_dir": output}
    if name == "ms-swift":
        family = {"vl": "qwen3_vl", "omni": "qwen2_5_omni"}[kind]
        own |= {"model": tiny_model(name, kind), "model_type": family, "template": family}
        own |= {"torch_dtype": "float32", "fp16": "false", "dataloader_num_workers": 0}
    else:
        own["model_name_or_path"] = tiny_model(name, kind)
    if name == "llama-factory":
        flags = [f"{key}={value}" for key, value in own.items()] + ["video_maxlen=4", "video_max_pixels=16384"]
    else:
        flags = [word for key, value in own.items() for word in (f"--{key}", value)]
    run(name, [*shlex.split(command), *flags], output.parent / "cache", FPS_MAX_FRAMES=4)
    (state,) = output.glob("**/checkpoint-2/trainer_state.json")
    return [entry for entry in json.loads(state.read_text())["log_history"] if "loss" in entry]
