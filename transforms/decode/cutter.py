"""Cuts clips off a source while it is still being decoded, so that its frames need not all be kept."""

import functools
import math
from collections.abc import Iterator

from gift.schemas.types import SAMPLE_RATE, Span
from gift.transforms.decode.assemble import assemble
from gift.transforms.decode.clip_plan import clip_end, reach
from gift.transforms.decode.pauses import Pauses
from gift.transforms.decode.scenes import SCENE_SECONDS, opens_a_scene
from gift.transforms.decode.shots import shot_changes
from gift.transforms.decode.spool import Spool
from gift.transforms.elements import Decoded
from gift.transforms.settings import DecodeSettings

_SHOT_CONTEXT_SECONDS = 10  # On each side of a shot change.
_LONGEST_WAIT_FOR_SOUND = 120  # Seconds of frames. After that, the sound is taken to have a gap or to have ended.


class Cutter:
    """`shots` has the shot changes found so far."""

    def __init__(self, spool: Spool, settings: DecodeSettings, *, has_sound: bool) -> None:
        self.shots: list[float] = []
        self._spool = spool
        self._settings = settings
        self._has_sound = has_sound
        self._pauses = Pauses(spool.sound)
        self._start = 0.0
        self._shots_known_until = 0.0

    def ready_clips(self) -> Iterator[tuple[Span, Decoded]]:
        """Those that nothing still to come can change."""
        seen = self._spool.times[-1]
        heard = self._spool.sample_count / SAMPLE_RATE if self._has_sound else seen
        decoded = min(seen, max(heard, seen - _LONGEST_WAIT_FOR_SOUND))
        needed = reach(self._settings.clip_seconds) + SCENE_SECONDS + _SHOT_CONTEXT_SECONDS
        while decoded - self._start > needed:
            self._find_shots(seen - _SHOT_CONTEXT_SECONDS)
            yield self._next_clip(decoded)

    def last_clips(self, seconds: float) -> Iterator[tuple[Span, Decoded]]:
        self._find_shots(math.inf)
        yield self._next_clip(seconds)
        while self._start < seconds:
            yield self._next_clip(seconds)

    def _find_shots(self, until: float) -> None:
        frames = self._spool.thumbnails().since(self._shots_known_until - _SHOT_CONTEXT_SECONDS)
        self.shots += [time for time in shot_changes(frames) if self._shots_known_until <= time < until]
        self._shots_known_until = until

    def _next_clip(self, seconds: float) -> tuple[Span, Decoded]:
        is_new_scene = functools.partial(opens_a_scene, self._spool.thumbnails(), self.shots)
        end = clip_end(self._start, seconds, self.shots, is_new_scene, self._pauses, self._settings.clip_seconds)
        span, self._start = Span(self._start, end), end
        decoded = assemble(self._spool, span, self.shots, self._settings)
        self._spool.drop_frames_before(end)
        return span, decoded
