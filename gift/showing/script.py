"""Joins a source's clips into one cast and one dialogue. `gift show --json` prints these types."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from gift.runtime.text import join_words
from gift.schemas.types import Media, Span, Timed, Turn
from gift.showing.stored import StoredClip, StoredSource
from gift.transforms.transcribe.utterances import as_utterance, group_utterances

_SHORTEST_MISSING_SECONDS = 0.05


class Reference(Timed, frozen=True):
    """It holds within each of the clips from `start` to `end`."""

    text: str


class CastMember(Struct, frozen=True):
    id: str
    references: list[Reference]
    seen: bool
    heard: bool
    seconds_in_view: float
    seconds_spoken: float
    turns: int


class Line(Turn, frozen=True, kw_only=True):
    """A whole turn. `share_in_view` is how much of it shows the speaker's face, where that can be known."""

    share_in_view: float | None = None


class Script(Struct, frozen=True):
    """`missing` are the stretches between its clips that the dataset lacks."""

    source_id: str
    source_uri: str
    media: Media
    read_from: Literal["shards", "work"]
    faces_sought: bool
    clips: list[Span]
    missing: list[Span]
    people: list[CastMember]
    turns: list[Line]


def script_of(source: StoredSource, *, faces_sought: bool) -> Script:
    faces_sought = faces_sought and source.media != "audio"
    in_view = _spans_in_view(source.clips)
    turns = sorted([*_whole_turns(source.clips), *_voiceless_lines(source.clips)], key=lambda turn: turn.start)
    lines = [
        Line(**asdict(turn), share_in_view=_share(turn, in_view[turn.person]) if faces_sought and turn.person else None)
        for turn in turns
    ]
    ids = {person.id for clip in source.clips for person in clip.people}
    ordered = sorted(ids, key=lambda name: (len(name), name))
    spans = [clip.span for clip in source.clips]
    return Script(
        source.source_id,
        source.uri,
        source.media,
        source.read_from,
        faces_sought,
        clips=spans,
        missing=_missing(spans),
        people=[_cast_member(name, source.clips, in_view[name], turns) for name in ordered],
        turns=lines,
    )


def _whole_turns(clips: Sequence[StoredClip]) -> list[Turn]:
    """Each clip has its own part of a turn that crosses into the next."""
    whole: dict[str, Turn] = {}
    for part in (turn for clip in clips for turn in clip.turns):
        if begun := whole.get(part.id):
            whole[part.id] = replace(begun, end=part.end, text=join_words(filter(None, (begun.text, part.text))))
        else:
            whole[part.id] = part
    return list(whole.values())


def _voiceless_lines(clips: Sequence[StoredClip]) -> Iterator[Turn]:
    """Words that are in no turn, as no voice was heard near them: a silent film's subtitles, say."""
    runs = (
        list(run)
        for clip in clips
        for is_voiceless, run in itertools.groupby(clip.words, lambda word: word.speaker is None)
        if is_voiceless
    )
    for number, words in enumerate((line for run in runs for line in group_utterances(run)), 1):
        line = as_utterance(words)
        yield Turn(line.start, line.end, id=f"words {number}", person=None, text=line.text)


def _spans_in_view(clips: Sequence[StoredClip]) -> defaultdict[str | None, list[Span]]:
    """Each person's, in time order and apart."""
    spans: defaultdict[str | None, list[Span]] = defaultdict(list)
    for clip in clips:
        for item in sorted(clip.presence, key=lambda item: item.start):
            own = spans[item.person]
            start = max(item.start, own[-1].end if own else 0.0)
            if (end := min(item.end, clip.span.end)) > start:
                own.append(Span(start, end))
    return spans


def _share(turn: Turn, in_view: Sequence[Span]) -> float | None:
    if not turn.seconds:
        return None
    first = bisect.bisect(in_view, turn.start, key=lambda span: span.end)
    last = bisect.bisect(in_view, turn.end, key=lambda span: span.start)
    return round(sum(span.overlap(turn) for span in in_view[first:last]) / turn.seconds, 3)


def _cast_member(name: str, clips: Sequence[StoredClip], in_view: Sequence[Span], turns: Sequence[Turn]) -> CastMember:
    by_clip = [(clip.span, person) for clip in clips for person in clip.people if person.id == name]
    references: list[Reference] = []
    for span, person in by_clip:
        if references and (references[-1].text, references[-1].end) == (person.reference, span.start):
            references[-1] = replace(references[-1], end=span.end)
        elif person.reference:
            references.append(Reference(span.start, span.end, person.reference))
    spoken = [turn for turn in turns if turn.person == name]
    return CastMember(
        name,
        references,
        seen=any(person.in_view for _, person in by_clip),
        heard=bool(spoken),
        seconds_in_view=round(sum(span.seconds for span in in_view), 3),
        seconds_spoken=round(sum(turn.seconds for turn in spoken), 3),
        turns=len(spoken),
    )


def _missing(clips: Sequence[Span]) -> list[Span]:
    gaps = (Span(before.end, after.start) for before, after in itertools.pairwise([Span(0.0, 0.0), *clips]))
    return [gap for gap in gaps if gap.seconds >= _SHORTEST_MISSING_SECONDS]
