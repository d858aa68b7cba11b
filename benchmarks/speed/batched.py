"""The rival on a GPU: faster-whisper's batched pipeline, and open_clip in half precision on 32 frames a minute.

python -m benchmarks.speed.batched WHISPER_FOLDER CLIP_MODEL VIDEO...
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from faster_whisper import BatchedInferencePipeline, WhisperModel, decode_audio

from benchmarks.speed.corpora import QUESTIONS
from gift.runtime.ffmpeg import program
from gift.transforms.networks.open_clip_loader import load_model, load_tokenizer

_SIDE = 224


def decoded(video: str) -> tuple[np.ndarray, np.ndarray]:
    command = [
        program("ffmpeg"),
        "-v",
        "error",
        "-threads",
        "1",
        "-i",
        video,
        "-vf",
        f"fps=32/60,scale={_SIDE}:{_SIDE}",
    ]
    pixels = subprocess.check_output([*command, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"])
    return decode_audio(video), np.frombuffer(pixels, np.uint8).reshape(-1, _SIDE, _SIDE, 3).copy()


@torch.inference_mode()
def main(whisper: str, clip: str, *videos: str) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        media = pool.map(decoded, videos)
        pipeline = BatchedInferencePipeline(WhisperModel(whisper, "cuda", compute_type="float16"))
        towers = load_model(clip).cuda().half()
        questions = towers.encode_text(torch.from_numpy(load_tokenizer(clip)(QUESTIONS)).cuda(), normalize=True)
        for sound, frames in media:
            segments, _ = pipeline.transcribe(sound, batch_size=16, beam_size=1, word_timestamps=True)
            pixels = torch.from_numpy(frames).cuda().permute(0, 3, 1, 2).half() / 127.5 - 1
            scores = questions @ towers.encode_image(pixels, normalize=True).T
            print(sum(len(segment.words) for segment in segments), scores.argmax(1).tolist())


if __name__ == "__main__":
    main(*sys.argv[1:])
