"""Whether an answer to a question comes at once, or after a pause."""

from collections.abc import Iterator

from msgspec.structs import replace

from gift.schemas.labels import Promptness
from gift.transforms.claims.moves import promptness
from gift.transforms.questions.exchanges import exchanges
from gift.transforms.questions.facts import Facts
from gift.transforms.questions.proposal import Proposal
from gift.transforms.questions.responses import saying
from gift.transforms.wording.acts import is_question

_ANSWERS = {Promptness.AT_ONCE: "They respond at once.", Promptness.AFTER_A_PAUSE: "They respond after a pause."}


def propose(facts: Facts) -> Iterator[Proposal]:
    for remark, turn, _, reply in exchanges(facts):
        label = promptness(turn)
        # A cut may have shortened the wait.
        is_edited = label == Promptness.AT_ONCE and facts.staging.is_cut_between(remark.end, turn.start)
        if label is None or is_edited or not is_question(remark.quote or ""):
            continue
        who, asked = facts.sight_reference(turn.person), saying(facts, remark)
        wordings = [f"How readily does {who} respond when {asked}?", f"When {asked}, how quick is {who} to respond?"]
        grounds = (facts.seen_saying(remark), replace(reply, label=label))
        yield Proposal(wordings, _ANSWERS[label], grounds, label, has_twins=True, target=reply)
