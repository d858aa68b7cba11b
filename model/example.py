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


class CloseUp(NamedTuple):
    """The face that is asked about."""

    embedding: Tensor  # [frame width]
    patches: Tensor  # [patches, patch width]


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
    close_up: CloseUp | None = None

    @property
    def moments(self) -> list[Span]:
        return moments_in(self.instruction, self.words)

    @property
    def face(self) -> Tensor | None:
        return self.close_up.embedding if self.close_up else None

    @property
    def voice(self) -> Tensor | None:
        """The mean state of the moment's sound, or of the second around an instant."""
        if not self.sound:
            return None
        moment = next(iter(self.moments), self.sound.span)
        margin = 0.0 if moment.seconds else 0.5
        return self.sound.during(Span(moment.start - margin, moment.end + margin)).states.mean(0)


def frames_during(times: Sequence[float], moment: Span) -> list[int]:
    """Or else the nearest one."""
    inside = [at for at, time in enumerate(times) if moment.holds(time)]
    return inside or [max(range(len(times)), key=lambda at: moment.overlap(Span(times[at], times[at])))]
