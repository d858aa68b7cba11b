"""Answers a question about any video: the first stages as plain functions, then a trained run."""

import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import torch
from msgspec import Struct
from msgspec.structs import replace

from gift.model import checkpoint
from gift.model.decoding import generate_answer
from gift.model.features import Features
from gift.model.plots import plot_answer
from gift.model.questions import question_example
from gift.model.trained import inference_device, load_vegas, relevance
from gift.pipelines.settings import Settings
from gift.runtime.errors import GiftError, InputError
from gift.schemas.types import SAMPLE_RATE
from gift.transforms.clip import ClipView
from gift.transforms.decode.stage import decode_source
from gift.transforms.elements import Source
from gift.transforms.embed.stage import Embed
from gift.transforms.engine import model_cache
from gift.transforms.engine.cache import CachedStage
from gift.transforms.engine.store import Store
from gift.transforms.ingest.identify import identify
from gift.transforms.transcribe.stage import Transcribe

_MOST_FRAMES = 512


class Answer(Struct, frozen=True):
    """`relevance` has a score for each of `frame_times`; `selected` indexes both."""

    question: str
    answer: str
    frame_times: list[float]
    relevance: list[float]
    selected: list[int]
    picture: str | None


def ask_run(run: Path, uri: str, question: str, picture: Path | None) -> Answer:
    sizes, device = checkpoint.read_state(run).settings.model, inference_device()
    with tempfile.TemporaryDirectory(prefix="gift-") as scratch:
        try:
            row = _whole_source(uri, Store(scratch), sizes.sampler.encoder)
        except InputError as error:
            raise GiftError(f"{uri}: {error}") from error
        model = load_vegas(run)
        features = Features(Path(scratch), sizes, model.backbone, device)
        features.take_clip(row)
        with torch.autocast("cuda", torch.bfloat16, enabled=device.type == "cuda"):
            example = question_example(features, "asked", question, question, ["video", "image", "audio", "text"])
            text, prompt = generate_answer(model, example)
    times = row["frame_times"]
    scores = [1.0] * len(times) if prompt.logits is None else relevance(prompt.logits).astype(float).round(4).tolist()
    if picture and times:
        picture.parent.mkdir(parents=True, exist_ok=True)
        plot_answer(question, text, times, scores, {at: row["frames"][at] for at in prompt.frames}, picture)
    return Answer(question, text, times, scores, prompt.frames, str(picture) if picture and times else None)


def _whole_source(uri: str, store: Store, encoder: str) -> dict[str, Any]:
    """Every clip of the source as one, so that the sampler chooses among all their frames."""
    settings = Settings()
    identity = identify(uri, store, settings.ingest)
    source = Source(source_id=identity.source_id, uri=uri, probe=identity.probe)
    clips = max(1, round((identity.probe.seconds or 0) / settings.decode.clip_seconds))
    decode = replace(settings.decode, frames=max(1, min(settings.decode.frames, _MOST_FRAMES // clips)))
    refs = decode_source(source, store, decode, settings.ingest)[0]
    for stage in (Transcribe(settings.transcribe), Embed(replace(settings.embed, model=encoder))):
        refs = list(map(CachedStage(stage, store), refs))
    model_cache.release()
    views = [ClipView(ref, store) for ref in refs]
    samples, audio = np.concatenate([view.samples for view in views]), io.BytesIO()
    soundfile.write(audio, samples, SAMPLE_RATE, format="FLAC")
    return {
        "clip_id": "asked",
        "media": identity.probe.media,
        "frame_times": [time for view in views for time in view.timeline.frame_times],
        "frames": [frame for view in views for frame in view.frames],
        "embeddings": [vector for view in views for vector in view.embeddings],
        "audio": audio.getvalue() if len(samples) else None,
        "words": [word for view in views for word in view.transcript.words],
    }
