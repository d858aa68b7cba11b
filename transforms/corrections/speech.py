"""Gives turns to other speakers, and mends their words."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np
from msgspec.structs import replace

from gift.runtime.text import join_words, split_words
from gift.schemas.cues import PROSODY_CUES, Cue
from gift.schemas.labels import WordsLabel
from gift.schemas.types import Evidence, Timed, Turn, Word
from gift.transforms.corrections.clip_scene import ClipScene, next_name
from gift.transforms.corrections.evidence import REVIEWER
from gift.transforms.elements import Utterance
from gift.transforms.transcribe.utterances import as_utterance, group_utterances
from gift.transforms.wording.references import is_speech, voice_of

_BY_THE_SPEAKERS_HABITS = (*PROSODY_CUES, Cue.PAUSE)
_STRAY_SECONDS = 0.5  # A word may be timed just outside the voice that it was given to.


def voice_for(clips: Sequence[ClipScene], person: str) -> str:
    turns = [turn for clip in clips for turn in clip.turns]
    own = (turn.speaker for turn in turns if turn.person == person and turn.speaker)
    return next(own, None) or next_name("speaker", [turn.speaker for turn in turns])


def given_to(
    clip: ClipScene, turns: Sequence[Turn], person: str | None, voice: str | None, *, is_same_voice: bool = False
) -> ClipScene:
    """What was measured against the former speaker's habits goes, unless that was this voice under another name."""

    def is_moved(said: Word | Evidence) -> bool:
        return _turn_of(said, clip.turns) in turns

    evidence = []
    for item in clip.evidence:
        if item.modality in ("face", "scene") or not is_moved(item):
            evidence.append(item)
        elif is_same_voice or item.cue not in _BY_THE_SPEAKERS_HABITS:
            evidence.append(replace(item, person=person, speaker=voice, place=None))
    return replace(
        clip,
        turns=[
            replace(own, person=person, speaker=voice, confidence=None) if own in turns else own for own in clip.turns
        ],
        words=[replace(word, person=person, speaker=voice) if is_moved(word) else word for word in clip.words],
        evidence=evidence,
    )


def with_words(clips: Sequence[ClipScene], home: ClipScene, turn: Turn, text: str) -> list[ClipScene]:
    """A span that only an annotation names may hold some of the same words."""
    old = [word for word in home.words if _turn_of(word, home.turns) == turn]
    mended = [replace(word, speaker=turn.speaker, person=turn.person) for word in _timed(split_words(text), old, turn)]

    def in_clip(clip: ClipScene) -> ClipScene:
        own = next((other for other in clip.turns if other.id == turn.id and other.overlap(turn) > 0), None)
        if own is None:
            return clip
        new = [_clamped(word, clip.span) for word in mended if clip.span.holds((word.start + word.end) / 2)]
        others = [word for word in clip.words if _turn_of(word, clip.turns) != own]
        return replace(
            clip,
            turns=[replace(t, text=join_words(word.text for word in new)) if t == own else t for t in clip.turns],
            words=sorted([*others, *new], key=lambda word: word.start),
            evidence=_with_lines(clip, own, new),
        )

    return [in_clip(clip) for clip in clips]


def _turn_of(said: Word | Evidence, turns: Sequence[Turn]) -> Turn | None:
    if isinstance(said, Evidence) and not _is_of_a_voice(said):
        return None
    own = [turn for turn in turns if turn.person == said.person and said.speaker in (turn.speaker, None)]
    reach = max(_STRAY_SECONDS, said.seconds)
    return max((turn for turn in own if turn.overlap(said) > -reach), key=said.overlap, default=None)


def _is_of_a_voice(item: Evidence) -> bool:
    """A corpus's label is of the whole clip, and a sound may be nobody's."""
    return item.labelled_by != "corpus" and bool(is_speech(item) or voice_of(item))


def _timed(texts: Sequence[str], old: Sequence[Word], turn: Turn) -> Iterator[Word]:
    """A word that stays keeps its time. New ones share the time of those that they replace, or of a neighbour."""
    changes = SequenceMatcher(None, [word.text for word in old], texts, autojunk=False).get_opcodes()
    for change, first, last, new_first, new_last in changes:
        if change == "equal":
            yield from (replace(word, confidence=None) for word in old[first:last])
            continue
        if first < last:
            start, end = old[first].start, old[last - 1].end
        else:
            start = old[first - 1].end if first else min([turn.start, *(word.start for word in old)])
            end = max(start, old[first].start if first < len(old) else turn.end)
        edges = np.linspace(start, end, new_last - new_first + 1).round(3).tolist()
        yield from map(Word, edges, edges[1:], texts[new_first:new_last])


def _clamped(word: Word, clip: Timed) -> Word:
    return replace(word, start=max(word.start, clip.start), end=min(word.end, clip.end))


def _with_lines(clip: ClipScene, turn: Turn, words: Sequence[Word]) -> list[Evidence]:
    """What was read from a misheard line goes with it."""
    lines = [as_utterance(own) for own in group_utterances(words)]
    old = [item for item in clip.evidence if item.modality == "words" and _turn_of(item, clip.turns) == turn]
    kept = [item for item in clip.evidence if item not in old or any(_is_of(item, line) for line in lines)]
    if any(item.cue == Cue.LINE and item.labelled_by == "corpus" for item in kept):  # A corpus's line outranks them.
        return kept
    return kept + [_said(line) for line in lines if not any(_is_of(item, line) for item in old)]


def _is_of(item: Evidence, line: Utterance) -> bool:
    """The same words may be said twice in a turn."""
    return item.quote == line.text and item.overlap(line) > 0


def _said(line: Utterance) -> Evidence:
    said = Evidence(line.start, line.end, modality="words", cue=Cue.LINE, label=WordsLabel.SAID, origin=REVIEWER)
    return replace(said, quote=line.text, person=line.person, speaker=line.speaker, labelled_by="reviewer")
