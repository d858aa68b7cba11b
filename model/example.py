"""One question with its inputs, as VEGAS takes it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from torch import Tensor

from gift.model.sampler import Hint
from gift.schemas.moments import moments_in
from gift.schemas.types import Span, Word

STATES_A_SECOND = 50  # Whisper's encoder.


class Pictures(NamedTuple):
    """`patches` is a function, as inference needs the features of the chosen frames alone."""

    times: list[float] | None  # None for a photo. In a composite, each frame has its time in its own source.
    embeddings: Tensor  # [n, frame width]
    patches: Callable[[Sequence[int]], Tensor]  # -> [len(indices), patches, patch width]
    is_video: bool
    is_composite: bool = False


class Sound(NamedTuple):
    start: float
    states: Tensor  # [STATES_A_SECOND a second, audio width]

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + len(self.states) / STATES_A_SECOND)

    def during(self, span: Span) -> "Sound":
        """At least the one state that is nearest."""
        first = min(max(0, round((span.start - self.start) * STATES_A_SECOND)), len(self.states) - 1)
        last = max(first + 1, round((span.end - self.start) * STATES_A_SECOND))
        return Sound(self.start + first / STATES_A_SECOND, self.states[first:last])

    def middle_second(self) -> "Sound":
        middle = (self.span.start + self.span.end) / 2
        return self.during(Span(middle - 0.5, middle + 0.5))


class Example(NamedTuple):
    instruction: str
    response: str = ""
    pictures: Pictures | None = None
    hint: Hint | None = None
    sound: Sound | None = None
    words: Sequence[Word] = ()
    target_frames: Sequence[int] = ()
    options: Sequence[str] = ()
    frames: Sequence[int] | None = None  # Those to show, where the sampler is not to choose.

    @property
    def moments(self) -> list[Span]:
        return moments_in(self.instruction, self.words)
