"""Choices that need other clips: label caps, twins and composites. Each works on one bounded bucket of records."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from gift.runtime.hashing import digest, fraction, seeded
from gift.runtime.text import plain_words
from gift.schemas.reasons import Reason
from gift.schemas.types import FrameRef
from gift.transforms.wording.terms import labels_in, stems


class Candidate(Struct, frozen=True, array_like=True):
    """As little of a record as choosing needs."""

    record_id: str
    clip_id: str
    source_id: str
    label: str | None
    answer: str | None
    frames: int


class Choice(Struct, frozen=True, omit_defaults=True):
    """What was decided for one record, or for all of a clip's where `record_id` is None."""

    record_id: str | None
    reason: Reason | None = None
    detail: str = ""
    twin_group: str | None = None
    options: list[str] | None = None
    composite: list[FrameRef] | None = None


Chosen = Iterator[tuple[str, Choice]]


def cap_labels(candidates: Sequence[Candidate], max_share: float) -> Chosen:
    """Keeps as many as can be kept with no label above its share. If labels are too few for that, evens them out."""
    by_label = _grouped(candidates)
    sizes = [len(members) for members in by_label]
    fitting = (n for n in range(max(sizes), 0, -1) if n <= max_share * sum(min(n, size) for size in sizes) + 1e-9)
    limit = next(fitting, min(sizes))
    for members in by_label:
        for dropped in members[limit:]:
            yield (
                dropped.clip_id,
                Choice(dropped.record_id, Reason.LABEL_CAP, f"{dropped.label} is over {max_share:.0%} of its task"),
            )


def pair_twins(candidates: Sequence[Candidate], max_options: int) -> Chosen:
    """Each member of a group gets the group's answers as options, so every option is right exactly once."""
    queues = _grouped(candidates)
    while len(queues := sorted(filter(None, queues), key=len, reverse=True)) > 1:
        group: list[Candidate] = []
        for queue in queues:
            if len(group) < max_options and all(_differ(queue[-1], member) for member in group):
                group.append(queue.pop())
        if len(group) > 1:
            name = digest(sorted(member.record_id for member in group))
            options = seeded(name).sample([member.answer or "" for member in group], len(group))
            yield from (
                (member.clip_id, Choice(member.record_id, twin_group=name, options=options)) for member in group
            )


def compose(candidates: Sequence[Candidate]) -> Chosen:
    """Shuffles each described clip among two from other sources, set elsewhere."""
    ordered = sorted(candidates, key=lambda candidate: fraction(candidate.record_id))
    for at, own in enumerate(ordered):
        parts = [own]
        for other in itertools.chain(ordered[at + 1 :], ordered[:at]):
            elsewhere = not stems(own.label or "") & stems(other.label or "")
            if elsewhere and all(other.source_id != part.source_id for part in parts):
                parts.append(other)
            if len(parts) == 3:
                break
        if len(parts) < 3:
            yield (
                own.clip_id,
                Choice(own.record_id, Reason.NO_PARTNERS, "its split has no two unrelated clips to hide it among"),
            )
            continue
        seeded(own.record_id).shuffle(parts)
        frames = []
        for place, part in enumerate(parts):
            count = min(part.frames, max(1, (own.frames + place) // 3))
            frames += [FrameRef(part.clip_id, int((step + 0.5) * part.frames / count)) for step in range(count)]
        yield own.clip_id, Choice(own.record_id, composite=frames)


def _grouped(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    groups = defaultdict(list)
    for candidate in sorted(candidates, key=lambda candidate: fraction(candidate.record_id)):
        groups[candidate.label or " ".join(plain_words(candidate.answer or ""))].append(candidate)
    return [groups[label] for label in sorted(groups)]


def _differ(one: Candidate, other: Candidate) -> bool:
    """Free answers that share a word or an emotion may both be true, so they are no twins."""
    first, second = one.answer or "", other.answer or ""
    apart = one.label or (stems(first).isdisjoint(stems(second)) and labels_in(first).isdisjoint(labels_in(second)))
    return one.source_id != other.source_id and bool(apart)
