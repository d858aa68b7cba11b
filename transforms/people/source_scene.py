"""Works out one source's scene from what its clips hold: track, link, voices, attribute, dialogue."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from gift.schemas.types import Span, Turn, Word
from gift.transforms.elements import VoicePiece
from gift.transforms.people.attribution import Owner, lead, owners_of
from gift.transforms.people.crowds import is_a_bystander
from gift.transforms.people.dialogue import Speech, turns_of
from gift.transforms.people.faces import Face
from gift.transforms.people.identities import Identities, link_identities
from gift.transforms.people.link_confidence import link_confidences
from gift.transforms.people.lips import synchronies
from gift.transforms.people.observed import Observed
from gift.transforms.people.outfits import link_outfits, odds_of_a_return
from gift.transforms.people.screens import without_screens
from gift.transforms.people.thresholds import Thresholds
from gift.transforms.people.ties import Ties
from gift.transforms.people.timbre import Timbre, timbres_of
from gift.transforms.people.voices import Voice, VoiceLinker
from gift.transforms.people.word_pieces import pieces_of_words

_PLAINLY_SPEAKING = 1.0  # Log odds, over any other face's.
_BRIEFEST_PERSON_SECONDS = 0.5


class SourceScene(NamedTuple):
    """`speech` and `words` are by clip."""

    person_of_face: dict[Face, str]
    speech: list[list[Speech]]
    words: list[list[Word]]
    turns: list[Turn]
    link_confidences: dict[Face, float]


class _Lips(NamedTuple):
    """What each face's mouth says of each piece, as parallel arrays."""

    pieces: np.ndarray
    faces: np.ndarray
    movement: np.ndarray
    synchrony: np.ndarray

    def by_group(self, groups: Sequence[Sequence[int]], piece_count: int) -> np.ndarray:
        """[2, pieces, groups] of movement and synchrony."""
        group_of = {face: at for at, group in enumerate(groups) for face in group}
        table = np.zeros((2, piece_count, len(groups)), np.float32)
        for piece, face, *evidence in zip(*self, strict=True):
            if face in group_of:
                table[:, piece, group_of[face]] += evidence
        return table


def source_scene(clips: Sequence[Observed], thresholds: Thresholds) -> SourceScene:
    faces = [face for clip in clips for face in clip.faces if face.look.is_alive]
    thresholds = thresholds._replace(leniency=thresholds.leniency + odds_of_a_return(faces))
    faces = without_screens(faces, thresholds.leniency)
    pieces, ties = _all_pieces(clips)
    lips = _all_lips(clips, faces)
    people = _foreground(_identities(faces, pieces, lips, thresholds), faces, clips)
    movement, synchrony = lips.by_group(people.faces, len(pieces))
    linker = VoiceLinker(pieces, ties, movement, synchrony, people.strangers, thresholds.speaker_distance)
    voices = linker.voices()
    in_view = [[faces[face].span for face in own] for own in people.faces]
    owners = owners_of(voices, pieces, in_view, thresholds.confidence, thresholds.speaker_distance)
    names = _numbered(in_view, voices, owners, pieces)
    said = _speech(pieces, linker, voices, [names[owner] if owner else None for owner in owners], thresholds)
    counts = [0, *itertools.accumulate(len(clip.heard.pieces) for clip in clips)]
    worded = [
        with_words(said[a:b], clip.transcript.words)
        for (a, b), clip in zip(itertools.pairwise(counts), clips, strict=True)
    ]
    speech = [own for own, _ in worded]
    person_of_face = {faces[face]: names[Owner(face=at)] for at, own in enumerate(people.faces) for face in own}
    turns = turns_of([*itertools.chain(*speech)])
    return SourceScene(
        person_of_face, speech, [words for _, words in worded], turns, link_confidences(faces, people.faces)
    )


def with_words(speech: Sequence[Speech], words: Sequence[Word]) -> tuple[list[Speech], list[Word]]:
    """The pieces with their words, and the words with their speakers."""
    homes = pieces_of_words(words, [piece.span for piece in speech], [piece.speaker for piece in speech])
    own: list[list[Word]] = [[] for _ in speech]
    given = []
    for word, home in zip(words, homes, strict=True):
        if home is not None:
            word = replace(word, speaker=speech[home].speaker, person=speech[home].person)
            own[home].append(word)
        given.append(word)
    return [piece._replace(words=said) for piece, said in zip(speech, own, strict=True)], given


def _speech(
    pieces: Sequence[VoicePiece],
    linker: VoiceLinker,
    voices: Sequence[Voice],
    people: list[str | None],
    thresholds: Thresholds,
) -> list[Speech]:
    """`people` has each voice's owner. Two voices of one person are named as one."""
    firsts = [people.index(person) if person else at for at, person in enumerate(people)]
    speakers = {first: f"speaker {number}" for number, first in enumerate(sorted(set(firsts)), 1)}
    homes = {piece: firsts[at] for at, voice in enumerate(voices) for piece in voice.pieces}
    said = []
    for at, piece in enumerate(pieces):
        chance = min(1.0, float(linker.chances(at, voices)[np.equal(firsts, homes[at])].sum()))
        person = people[homes[at]] if chance >= thresholds.confidence else None
        said.append(Speech(Span(piece.start, piece.end), speakers[homes[at]], person, confidence=chance))
    return said


def _all_pieces(clips: Sequence[Observed]) -> tuple[list[VoicePiece], Ties]:
    pieces: list[VoicePiece] = []
    ties: Ties = {}
    for clip in clips:
        ties |= {(len(pieces) + one, len(pieces) + other): tie for (one, other), tie in clip.heard.ties.items()}
        pieces += clip.heard.pieces
    return pieces, ties


def _all_lips(clips: Sequence[Observed], faces: Sequence[Face]) -> _Lips:
    firsts = [0, *itertools.accumulate(len(clip.heard.pieces) for clip in clips)]
    found = [(at, face, fit) for at, face in enumerate(faces) for fit in clips[face.clip].fits[face.name]]
    return _Lips(
        pieces=np.array([firsts[face.clip] + fit.piece for _, face, fit in found], int),
        faces=np.array([at for at, _, _ in found], int),
        movement=np.array([fit.movement for _, _, fit in found]),
        synchrony=np.array(synchronies([fit for _, _, fit in found])),
    )


def _identities(faces: Sequence[Face], pieces: Sequence[VoicePiece], lips: _Lips, thresholds: Thresholds) -> Identities:
    outfits = link_outfits(faces, thresholds.leniency)
    timbres = timbres_of(pieces)
    seen_saying = [timbres[0] * 0 if timbres else Timbre(0, np.zeros(0))] * len(outfits)
    fits = lips.by_group([sorted(outfit.faces) for outfit in outfits], len(pieces)).sum(0)
    for timbre, fit in zip(timbres, fits, strict=True):
        if lead(fit) >= _PLAINLY_SPEAKING:
            seen_saying[fit.argmax()] += timbre
    return link_identities(faces, outfits, seen_saying, thresholds.leniency, thresholds.speaker_distance)


def _foreground(people: Identities, faces: Sequence[Face], clips: Sequence[Observed]) -> Identities:
    """Without those who are only ever glimpsed, or only ever part of a crowd or of the background."""
    seconds = sum(clip.span.seconds for clip in clips)
    briefest = min(_BRIEFEST_PERSON_SECONDS, seconds / 2)
    kept = []
    for at, own in enumerate(people.faces):
        seen = [faces[face] for face in own]
        is_glimpsed = sum(face.span.seconds for face in seen) < briefest or is_a_bystander(seen, faces, seconds)
        if not is_glimpsed and any(face not in clips[face.clip].background for face in seen):
            kept.append(at)
    return Identities([people.faces[at] for at in kept], people.strangers[np.ix_(kept, kept)])


def _numbered(
    in_view: Sequence[Sequence[Span]],
    voices: Sequence[Voice],
    owners: Sequence[Owner | None],
    pieces: Sequence[VoicePiece],
) -> dict[Owner, str]:
    """By when each is first seen or heard."""
    first = {Owner(face=at): spans[0].start for at, spans in enumerate(in_view)}
    for voice, owner in zip(voices, owners, strict=True):
        if owner:
            first[owner] = min(first.get(owner, np.inf), pieces[min(voice.pieces)].start)
    return {owner: f"person {number}" for number, owner in enumerate(sorted(first, key=first.__getitem__), 1)}
