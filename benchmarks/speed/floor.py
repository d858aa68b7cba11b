"""The floor: gift's model calls alone, with the models loaded and their inputs already in memory."""

import io
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

from benchmarks.speed.corpora import QUESTIONS
from gift.pipelines.settings import Settings
from gift.runtime import thread_pool
from gift.transforms.embed.frames import look_alikes
from gift.transforms.networks.clip_towers import ImageTower
from gift.transforms.score.relevance import ClipContent
from gift.transforms.score.scorer import Scorer
from gift.transforms.transcribe.stage import Transcribe


def floor_seconds(clips) -> float:
    settings = Settings()
    transcribe, tower = Transcribe(settings.transcribe), ImageTower(settings.embed.model)
    whisper = transcribe.load()
    scorer, pixels = Scorer(settings.embed, settings.score), []
    for clip in clips:
        own = np.stack([tower.pixels(Image.open(io.BytesIO(jpeg))) for jpeg in clip.frames])
        pixels.append(own[np.unique(look_alikes(own))])
        _ = clip.samples, clip.transcript, clip.embeddings
    began = time.monotonic()
    with ThreadPoolExecutor(thread_pool.width()) as pool:
        list(pool.map(lambda clip: transcribe.run(clip, whisper), clips))
    tower.encode(np.concatenate(pixels))
    for clip in clips:
        scorer(
            ClipContent(np.array(clip.timeline.frame_times), clip.embeddings, clip.transcript.utterances, []), QUESTIONS
        )
    return time.monotonic() - began
