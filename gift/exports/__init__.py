"""Exports a dataset to what people train with."""

import logging
import os
from collections.abc import Sequence
from typing import Any

from gift.exports.wording import ResponseStyle
from gift.exports.writing import Request, write_export


def export(
    dataset: str | os.PathLike[str],
    format: str,
    to: str | os.PathLike[str],
    *,
    media: bool = True,
    kinds: Sequence[str] = (),
    inputs: str | Sequence[str] | None = None,
    response: ResponseStyle | None = None,
    **filters: Any,
) -> int:
    """Writes the records into the new or empty folder `to`, and gives their number.

    Review decisions are applied, whether the shards show them yet or not. The folder's README.md says what was left
    out, and how to start the trainer.
    Without `media`, records name their source file and times, and no picture, sound or transcript is written.
    `inputs` is what the model takes in, of video, image and audio. For a trainer, the default is the first two.
    `response` is `steps`, `answer` or `reasoning`. `filters` are those of `Dataset.records`; `kinds` is its `kind`.
    """
    done = write_export(dataset, to, Request(format, media, inputs, response, {"kind": kinds} | filters))
    for reason, count in done.left_out.items():
        if reason.startswith("need"):
            logging.getLogger("gift").warning("Left out of %s: %d records that %s.", to, count, reason)
    return done.records
