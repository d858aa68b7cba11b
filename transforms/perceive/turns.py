"""Which lines are spoken aloud, and after what pause."""

import itertools
import statistics

from gift.schemas.types import Span
from gift.transforms.clip import ClipView
from gift.transforms.elements import Transcript, Utterance

_SHORTEST_LINE_SECONDS = 0.1
_LEAST_SHARE_VOICED = 0.5
_SHORTEST_PAUSE, _LONGEST_PAUSE = 1.0, 6  # Seconds.
_TIMES_THE_USUAL_GAP = 2
_MOST_SPEECH_IN_A_PAUSE = 0.25  # Seconds.
_LOUDEST_PAUSE = 0.25  # Of the next line's amplitude.


def spoken_lines(transcript: Transcript) -> list[Utterance]:
    """Subtitles can run over silence or music, so a line counts only where a voice was detected."""

    def is_voiced(line: Utterance) -> bool:
        return sum(max(0, line.overlap(span)) for span in transcript.speech) >= _LEAST_SHARE_VOICED * line.seconds

    return [line for line in transcript.utterances if line.seconds > _SHORTEST_LINE_SECONDS and is_voiced(line)]


def long_pause(clip: ClipView, previous: Utterance, line: Utterance) -> Span | None:
    """A silence between two lines of one speaker that is far longer than their usual gap."""
    if not line.speaker or previous.speaker != line.speaker:
        return None
    other_gaps = [
        after.start - before.end
        for before, after in itertools.pairwise(clip.scene.transcript.utterances)
        if before.speaker == after.speaker == line.speaker and after is not line
    ]
    if not other_gaps:
        return None
    gap = Span(previous.end, line.start)
    shortest = max(_SHORTEST_PAUSE, _TIMES_THE_USUAL_GAP * statistics.median_high(other_gaps))
    return gap if shortest <= gap.seconds <= _LONGEST_PAUSE and _is_silent(clip, gap, line) else None


def _is_silent(clip: ClipView, gap: Span, line: Utterance) -> bool:
    if any(gap.overlap(span) >= _MOST_SPEECH_IN_A_PAUSE for span in clip.scene.transcript.speech):
        return False
    samples = clip.sound_of(gap)
    return samples.size > 0 and samples.std() < _LOUDEST_PAUSE * clip.sound_of(line).std()
