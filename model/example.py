"""One question with its inputs, as VEGAS takes it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from torch import Tensor

from gift.model.sampler import Hint
from gift.schemas.types import Word


class Pictures(NamedTuple):
    """`patches` is a function, as inference needs the features of the chosen frames alone."""

    times: list[float] | None  # None for a photo or a composite.
    embeddings: Tensor  # [n, frame width]
    patches: Callable[[Sequence[int]], Tensor]  # -> [len(indices), patches, patch width]
    is_video: bool


class Example(NamedTuple):
    instruction: str
    response: str = ""
    pictures: Pictures | None = None
    hint: Hint | None = None
    audio: Tensor | None = None  # [tokens, audio width]
    words: Sequence[Word] = ()
    target_frames: Sequence[int] = ()
