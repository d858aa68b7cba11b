"""Joins the model to the dataset's stages: a trained sampler as the scorer."""

import functools
from pathlib import Path
from typing import Any

from gift.runtime import storage
from gift.runtime.errors import SetupError
from gift.runtime.hashing import checksum
from gift.transforms.networks import open_clip_loader
from gift.transforms.score.stage import Learned
from gift.transforms.settings import EmbedSettings


def learned_scorer(run: str, embed: EmbedSettings) -> Learned:
    """`run` may be in a bucket, where every worker can fetch it."""
    from gift.model import checkpoint

    uri = storage.join(storage.absolute(run), checkpoint.FILE)
    if not storage.exists(uri):
        raise SetupError(f"score.sampler is {run}, which has no {checkpoint.FILE}.")
    state = _with_run(uri, checkpoint.read_state)
    if state.frame_encoder.partition("@")[0] != open_clip_loader.revision(embed.model).partition("@")[0]:
        raise SetupError(
            f"The sampler in {run} was trained on {state.frame_encoder}, but embed.model is {embed.model}."
        )
    revision = f"vegas-sampler@{storage.with_stream(uri, checksum)[:12]}"
    return Learned(revision, __name__, functools.partial(_load_sampler, uri))


def _load_sampler(uri: str) -> Any:
    from gift.model.trained import TrainedSampler

    return _with_run(uri, TrainedSampler)


def _with_run(uri: str, use: Any) -> Any:
    with storage.local_copy(uri) as path:
        return use(Path(path).parent)
