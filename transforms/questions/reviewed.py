"""A question that a person approved is asked again, even where a rebuild would have drawn others."""

from collections.abc import Iterator, Mapping, Sequence

from gift.schemas.reviews import Decision, Subject
from gift.schemas.types import Evidence, Timed
from gift.transforms.decisions.likeness import as_cited, evidence_likeness
from gift.transforms.elements import Question


def approved_in(clip: Timed, decisions: Sequence[Decision]) -> list[Subject]:
    subjects = [decision.subject for decision in decisions if decision.subject and decision.verdict != "rejected"]
    return [subject for subject in subjects if not subject.is_imported and subject.overlap(clip) > 0]


def asked_again(
    approved: Sequence[Subject], drawn: Sequence[Question], made: Sequence[Question], evidence: Mapping[str, Evidence]
) -> Iterator[Question]:
    """For each approved record that none of those drawn stands for, the closest of all that were made."""

    def likeness(subject: Subject, question: Question) -> float:
        if (subject.kind, subject.task) != (question.kind, question.task):
            return 0.0
        return evidence_likeness(subject.evidence, [as_cited(evidence[name]) for name in question.evidence_ids])

    for subject in approved:
        if not any(likeness(subject, question) for question in drawn):
            scores = [likeness(subject, question) for question in made]
            if any(scores):
                yield made[scores.index(max(scores))]
