"""Twins within one clip: one task put to another person or moment, where each answer is wrong for the other."""

from collections.abc import Sequence

from msgspec.structs import replace

from gift.transforms.elements import Question
from gift.transforms.wording.terms import stems

IN_ITS_CLIP = "in its clip"  # The twin key of a question that has not been given its group.


def with_twin_keys(questions: Sequence[Question], clip_id: str) -> list[Question]:
    """A key begins with the clip's id. Those of a group that pass the verifier become each other's options."""
    groups: list[list[Question]] = []
    for question in questions:
        if question.twin_key == IN_ITS_CLIP:
            group = next((group for group in groups if _fits(question, group)), None)
            if group is None:
                groups.append([question])
            else:
                group.append(question)
    keys = {
        id(member): f"{clip_id} {at}" if len(group) > 1 else None for at, group in enumerate(groups) for member in group
    }
    return [replace(question, twin_key=keys.get(id(question), question.twin_key)) for question in questions]


def _fits(question: Question, group: Sequence[Question]) -> bool:
    members = [*group, question]
    return all(_are_twins(question, member) for member in group) and not _wording_tells(members)


def _are_twins(one: Question, other: Question) -> bool:
    if (one.task, one.modalities) != (other.task, other.modalities) or one.text == other.text:
        return False
    return _is_wrong_for(one, other) and _is_wrong_for(other, one)


def _is_wrong_for(question: Question, other: Question) -> bool:
    offered = _parts(other)
    return offered.isdisjoint({*_parts(question), *question.may_also_be})


def _parts(question: Question) -> set[str]:
    return set((question.label or question.answer or "").split(" and "))


def _wording_tells(group: Sequence[Question]) -> bool:
    """A question that names one option more than another lets a reader choose, or rule one out, without the video."""
    options = [stems(member.answer or "") for member in group]
    return any(len({len(option & stems(member.text)) for option in options}) > 1 for member in group)
