"""One clip's exchange with a model: it proposes, the verifier decides, and it gets one chance to put things right."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from gift.runtime.completions import CUT_OFF, Body, Completion
from gift.schemas.tasks import Task
from gift.transforms.elements import Asked, Question, Told
from gift.transforms.propose.drafting import Drafting
from gift.transforms.propose.replies import Proposed, Reply, Sighting, read_reply
from gift.transforms.propose.requests import Requests, Wanted
from gift.transforms.routes.files import WAITING


class Means(NamedTuple):
    """`fault_of` gives the verifier's reason to reject a question, or None."""

    requests: Requests
    drafting: Drafting
    ask: Callable[[Body], Completion]
    fault_of: Callable[[Question], str | None]
    writer: str
    looks_again: bool
    rereads: bool


class Exchange:
    def __init__(self, means: Means, wanted: Wanted) -> None:
        self._means, self._wanted = means, wanted
        self._is_provisional = False
        self._set_aside: list[Question] = []
        self._reasons: dict[int, str] = {}  # Why a given question cannot be answered, by its number.
        self._doubts: list[tuple[Proposed, str]] = []

    def run(self, asked: Sequence[Question]) -> Asked:
        """The rules' questions with the model's. Those that fail stay in, for the verifier to set aside."""
        proposals = self._within_the_task(self._reply(self._means.requests.first()).records)
        # A sighting is no fault yet, if the second look may confirm it.
        hoped = [seen for proposed in proposals for seen in proposed.sightings] if self._means.looks_again else []
        faults = [(proposed, self._means.fault_of(self._draft(proposed, hoped))) for proposed in proposals]
        faulty = [(proposed, fault) for proposed, fault in faults if fault]
        passed = [proposed for proposed, fault in faults if not fault] if self._means.rereads else []
        confirmed: list[Sighting] = []
        if faulty or passed or hoped:
            sightings = list(dict.fromkeys(hoped))
            second = self._reply(self._means.requests.second(faulty, passed, sightings))
            errors = {doubt.number: doubt.error for doubt in second.doubts}
            self._doubts = [(proposed, errors[at]) for at, proposed in enumerate(passed, 1) if at in errors]
            seen_again = {(look.number, look.person) for look in second.looks}
            confirmed = [seen for at, seen in enumerate(sightings, 1) if (at, seen.person) in seen_again]
            repaired = self._within_the_task(second.records)[: len(faulty)]
            proposals += [proposed for proposed in repaired if proposed not in proposals]
        return Asked(self._merged(asked, proposals, confirmed), self._is_provisional)

    def _reply(self, body: Body) -> Reply:
        completion = self._means.ask(body)
        self._is_provisional |= not completion.lasts
        reply, faults = read_reply(completion)
        self._reasons |= {entry.given: entry.reason for entry in reply.unanswerable}
        if completion != WAITING:
            self._set_aside += [self._unwritten(fault) for fault in faults]
        return reply

    def _unwritten(self, fault: str) -> Question:
        reason = f"{fault}; raise propose.max_tokens" if fault == CUT_OFF else fault
        return Question(
            kind="joint",
            task=Task.PROPOSALS,
            text=f"A model's reply about this clip: fault {len(self._set_aside) + 1}, {fault}",
            modalities=["video"],
            evidence_ids=[],
            told=Told(self._means.writer, declined=reason),
        )

    def _within_the_task(self, proposals: Sequence[Proposed]) -> list[Proposed]:
        explanations = {proposed.given: proposed for proposed in reversed(proposals) if self._given(proposed)}
        new = [
            proposed for proposed in proposals if not self._given(proposed) and proposed.topic in self._wanted.topics
        ]
        return [*explanations.values(), *new[: self._wanted.new]]

    def _given(self, proposed: Proposed) -> Question | None:
        return dict(enumerate(self._wanted.given, 1)).get(proposed.given or 0)

    def _draft(self, proposed: Proposed, confirmed: Collection[Sighting]) -> Question:
        doubt = next((error or "an error" for doubted, error in self._doubts if doubted == proposed), None)
        return self._means.drafting.question(proposed, self._given(proposed), confirmed, doubt)

    def _merged(
        self, asked: Sequence[Question], proposals: Sequence[Proposed], confirmed: Collection[Sighting]
    ) -> list[Question]:
        """An imported question that rules can answer stays as it was, until an explanation passes."""
        drafts = [(proposed.given, self._draft(proposed, confirmed)) for proposed in proposals]
        questions = list(asked)
        for number, given in enumerate(self._wanted.given, 1):
            own = [draft for at, draft in drafts if at == number]
            is_explained = any(self._means.fault_of(draft) is None for draft in own)
            if given in questions and (is_explained or not given.answer):
                questions.remove(given)
            if not own and not (given.answer and given in questions):
                questions.append(replace(given, told=Told(self._means.writer, declined=self._why_not(number))))
        by_text = {(draft.text, draft.answer, repr(draft.told and draft.told.steps)): draft for _, draft in drafts}
        return [*questions, *by_text.values(), *self._set_aside]

    def _why_not(self, number: int) -> str:
        if number in self._reasons:
            return f"the model cannot answer it: {self._reasons[number]}"
        return "no reply from the model has come yet" if self._is_provisional else "the model's reply left it out"
