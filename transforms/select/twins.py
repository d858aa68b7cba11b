"""Twins: records that answer one question differently, and so can serve as each other's wrong options.

People review these groups, so a record that comes or goes should disturb few of them. Records are therefore halved
by hash, again and again. Groups form within the smallest halves, and only those left over look further afield.
"""

import functools
from collections.abc import Sequence

from gift.runtime.hashing import digest, seeded
from gift.transforms.select.choosing import Candidate, Choice, Chosen, by_answer
from gift.transforms.wording.terms import labels_in, stems

Group = list[Candidate]
_MOST_HALVINGS = 16


def pair_twins(candidates: Sequence[Candidate], max_options: int) -> Chosen:
    """Each member of a group gets the group's answers as options, so every option is right exactly once."""
    waiting = sorted(candidates, key=_hash)
    for size in range(max_options, 1, -1):
        groups, waiting = _nearby_groups(waiting, size)
        for group in groups:
            yield from _with_options(group)


def group_twins(candidates: Sequence[Candidate], max_options: int) -> Chosen:
    """Of one clip's records, whose answers are already known to rule each other out."""
    waiting = sorted(candidates, key=_hash)
    for at in range(0, len(waiting) - 1, max_options):
        yield from _with_options(waiting[at : at + max_options])


def _nearby_groups(candidates: list[Candidate], size: int, depth: int = 0) -> tuple[list[Group], list[Candidate]]:
    """Groups of exactly this size, and the records left over."""
    if len(candidates) <= size or depth == _MOST_HALVINGS:
        return _greedy_groups(candidates, size)
    groups, left_over = [], []
    for bit in (0, 1):
        half = [candidate for candidate in candidates if (_hash(candidate) >> depth) % 2 == bit]
        formed, unplaced = _nearby_groups(half, size, depth + 1)
        groups += formed
        left_over += unplaced
    formed, unplaced = _greedy_groups(left_over, size)
    return groups + formed, unplaced


def _greedy_groups(candidates: list[Candidate], size: int) -> tuple[list[Group], list[Candidate]]:
    """The commonest answers go first, as they are the ones that run short of partners."""
    groups, left_over = [], []
    queues = by_answer(candidates)
    while len(queues) >= size:
        queues.sort(key=len, reverse=True)
        givers: list[list[Candidate]] = []
        for queue in queues:
            if len(givers) < size and all(_can_be_twins(queue[-1], giver[-1]) for giver in givers):
                givers.append(queue)
        if len(givers) == size:
            groups.append([queue.pop() for queue in givers])
        else:
            left_over.append(queues[0].pop())
        queues = [queue for queue in queues if queue]
    return groups, left_over + [candidate for queue in queues for candidate in queue]


def _can_be_twins(one: Candidate, other: Candidate) -> bool:
    if one.source_id == other.source_id:
        return False
    if one.label:
        return True
    # Free answers that share a word or an emotion may both be true.
    words, emotions = _meaning(one.answer or "")
    other_words, other_emotions = _meaning(other.answer or "")
    return words.isdisjoint(other_words) and emotions.isdisjoint(other_emotions)


@functools.lru_cache(maxsize=4096)
def _meaning(answer: str) -> tuple[set[str], set[str]]:
    return stems(answer), labels_in(answer)


def _with_options(group: Group) -> Chosen:
    """The name and the order of the options follow from the members alone."""
    name = digest(sorted(member.record_id for member in group))
    answers = sorted(member.answer or "" for member in group)
    options = seeded(name).sample(answers, len(answers))
    for member in group:
        yield member.clip_id, Choice(member.record_id, twin_group=name, options=options)


def _hash(candidate: Candidate) -> int:
    return int(digest(candidate.record_id), 16)
