"""Near copies. Clips meet at a shared landmark, vote on how they line up, and are then compared moment by moment."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gift.schemas.reasons import Reason
from gift.schemas.types import SPLITS
from gift.transforms.elements import ClipRef
from gift.transforms.engine.store import Store
from gift.transforms.select.choosing import Choice
from gift.transforms.select.fingerprint import Fingerprint, Hashes
from gift.transforms.select.overlap import copied_share, shared_moments

_ORIGINALS_A_KEY = 8
_ORIGINALS_A_CLIP = 32
_OFFSETS_AN_ORIGINAL = 3
_MOSTLY = 0.7


class Claim(NamedTuple):
    """A clip's claim to be the original. The least is the best: annotated, held out, seen and heard, then long."""

    is_unannotated: bool
    training_rank: int
    senses_lacking: int
    negative_moments: int
    clip_id: str
    source_id: str
    fingerprint: str  # A name in the work store.


class Sighting(NamedTuple):
    """A clip has a landmark at this moment."""

    claim: Claim
    moment: int


class Vote(NamedTuple):
    """A clip may begin at this moment of an original."""

    original: Claim
    offset: int


def sightings(ref: ClipRef, store: Store) -> Iterator[tuple[str, Sighting]]:
    """By the landmark's key."""
    hashes = store.get(ref.results[Fingerprint.name].name, Hashes)
    claim = _claim(ref, hashes)
    for key, moment in hashes.landmarks:
        yield key, Sighting(claim, moment)


def votes(group: tuple[str, Iterable[Sighting]]) -> Iterator[tuple[str, Vote]]:
    """By clip id. However many clips share a key, each is held against the few best."""
    _, at_key = group
    originals = heapq.nsmallest(_ORIGINALS_A_KEY, at_key)
    for claim, moment in at_key:
        for original in originals:
            if original.claim < claim and original.claim.source_id != claim.source_id:
                yield claim.clip_id, Vote(original.claim, original.moment - moment)


def judge_copy(ref: ClipRef, clip_votes: Iterable[Vote], store: Store) -> Choice | None:
    """Why all of the clip's records go, if they do."""
    offsets = _likeliest_offsets(clip_votes)
    if not offsets:
        return None
    own = store.get(ref.results[Fingerprint.name].name, Hashes)
    claim = _claim(ref, own)
    overlaps = {}
    for original in sorted(offsets):
        other = store.get(original.fingerprint, Hashes)
        shared = np.any([shared_moments(own, other, offset) for offset in offsets[original]], axis=0)
        if not shared.any():
            continue
        if original.training_rank != claim.training_rank:
            return Choice(None, Reason.SPLIT_LEAK, f"a near copy, {original.clip_id}, is in another split")
        overlaps[original.clip_id] = shared
    # A copy with other cuts lies across two of the original's clips, so their shares add up.
    if overlaps and claim.is_unannotated and copied_share(own, np.any([*overlaps.values()], axis=0)) >= _MOSTLY:
        likest = max(overlaps, key=lambda clip_id: overlaps[clip_id].sum())
        return Choice(None, Reason.DUPLICATE, f"its clip is a near copy of {likest}")
    return None


def _claim(ref: ClipRef, hashes: Hashes) -> Claim:
    return Claim(
        is_unannotated=not ref.annotations,
        training_rank=-SPLITS.index(ref.split),
        senses_lacking=(not any(hashes.sound)) + (not any(hashes.look)),
        negative_moments=-hashes.moments,
        clip_id=ref.clip_id,
        source_id=ref.source_id,
        fingerprint=ref.results[Fingerprint.name].name,
    )


def _likeliest_offsets(clip_votes: Iterable[Vote]) -> dict[Claim, list[int]]:
    counts = Counter(clip_votes)
    offsets: defaultdict[Claim, list[int]] = defaultdict(list)
    for original, offset in sorted(counts, key=lambda vote: (-counts[vote], vote)):
        has_room = original in offsets or len(offsets) < _ORIGINALS_A_CLIP
        if has_room and len(offsets[original]) < _OFFSETS_AN_ORIGINAL:
            offsets[original].append(offset)
    return offsets
