"""The plain script: ffmpeg, openai-whisper and open_clip in float32, batched, with each model loaded once.

    python -m benchmarks.speed.plain JOB.json RESULT.json

The job names the models, the questions, and each video with the numbers of the frames that gift chose from it.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import open_clip
import torch
import whisper
from PIL import Image

from gift.transforms.networks.open_clip_loader import load_model, load_tokenizer


def frames_of(video, numbers):
    with tempfile.TemporaryDirectory() as folder:
        chosen = "select=" + "+".join(f"eq(n\\,{number})" for number in numbers)
        command = [
            "ffmpeg",
            "-v",
            "error",
            "-i",
            video,
            "-vf",
            chosen,
            "-fps_mode",
            "passthrough",
            f"{folder}/%04d.bmp",
        ]
        subprocess.run(command, check=True)
        return [Image.open(path).convert("RGB") for path in sorted(Path(folder).iterdir())]


@torch.inference_mode()
def main(job):
    ear, eye, tokenize = whisper.load_model(job["whisper"], "cpu"), load_model(job["clip"]), load_tokenizer(job["clip"])
    ear.set_alignment_heads(whisper._ALIGNMENT_HEADS["small"])
    prepare = open_clip.transform.image_transform_v2(
        open_clip.transform.PreprocessCfg(**eye.visual.preprocess_cfg), False
    )
    results = {}
    for video, numbers in job["videos"].items():
        heard = ear.transcribe(video, word_timestamps=True, fp16=False, temperature=0)
        frames = eye.encode_image(torch.stack([prepare(image) for image in frames_of(video, numbers)]), normalize=True)
        questions = eye.encode_text(torch.from_numpy(tokenize(job["questions"])), normalize=True)
        results[video] = {
            "text": heard["text"],
            "embeddings": frames.tolist(),
            "scores": (questions @ frames.T).tolist(),
        }
    return results


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(main(json.loads(Path(sys.argv[1]).read_text()))))
