"""The verify stage: a clip's records, kept or rejected with the reason."""

import functools
import threading
from collections.abc import Sequence

import numpy as np

from gift.runtime import hub
from gift.schemas.reasons import Reason
from gift.schemas.types import Record, Rejected, rejected
from gift.transforms.clip import ClipView
from gift.transforms.elements import Verified, Written
from gift.transforms.engine.backends import TORCH
from gift.transforms.engine.stage import Memory, Stage
from gift.transforms.settings import VerifySettings
from gift.transforms.verify.case import case_of
from gift.transforms.verify.checks import verify_record
from gift.transforms.verify.duplicates import near_duplicate
from gift.transforms.verify.free_text.reported_speech import Judge


def lazy_judge(name: str) -> Judge:
    """Only reported speech in free text needs the entailment model, so it is fetched when that is first met."""

    lock = threading.Lock()

    @functools.cache
    def load() -> Judge:
        from gift.transforms.networks.entailment import Entailment

        return Entailment(name)

    def judge(premises: Sequence[str], hypotheses: Sequence[str]) -> np.ndarray:
        with lock:  # A tokenizer serves one thread at a time.
            return load()(premises, hypotheses)

    return judge


class Verify(Stage):
    name = "verify"
    needs = ("transcribe", "perceive", "questions", "generate")
    backend = TORCH
    memory = Memory(models=0.7, batch=0.2)
    settings: VerifySettings

    def revisions(self) -> dict[str, str]:
        return {"entailment": hub.revision_by_config(self.settings.model)}

    def load(self) -> Judge:
        return lazy_judge(self.settings.model)

    def prepare(self) -> None:
        hub.locate(self.settings.model)

    def run(self, clip: ClipView, models: Judge) -> Verified:
        written = clip.result("generate", Written)
        result = Verified([], [], [])
        for question, draft, declined in zip(clip.questions, written.records, written.declined, strict=True):
            if declined:
                is_unanswered = question.annotation and question.annotation.question and not question.answer
                record: Record = rejected(draft, Reason.UNANSWERED if is_unanswered else Reason.UNWRITTEN, declined)
            else:
                case = case_of(draft, question, clip, self.settings.sightings)
                record = verify_record(case, models, self.settings.entailment)
            if isinstance(record, Rejected):
                result.rejected.append(record)
            elif earlier := near_duplicate(record, result.kept):
                result.rejected.append(rejected(record, Reason.DUPLICATE, f"it nearly repeats {earlier.id}"))
            else:
                result.kept.append(record)
                result.twin_keys.append(question.twin_key)
        return result
