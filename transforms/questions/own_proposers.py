"""Loads users' own proposers."""

import re
from collections.abc import Sequence

from gift.runtime.errors import UsageError
from gift.schemas.tasks import Task
from gift.transforms.questions.proposal import Proposer
from gift.transforms.user_code import load_instance


def load_proposers(references: Sequence[str]) -> tuple[dict[str, Proposer], list[str]]:
    """The proposers by task, and a digest of each one's code."""
    proposers: dict[str, Proposer] = {}
    digests = []
    for reference in references:
        proposer, source_digest = load_instance(reference, Proposer, "questions.extra")
        task = getattr(proposer, "task", "")
        if not re.fullmatch(r"[a-z0-9_]+", task) or task in (*Task, *proposers):
            raise UsageError(f"{reference} needs a `task` of its own, in lower-case letters, digits and `_`.")
        proposers[task] = proposer
        digests.append(source_digest)
    return proposers, digests
