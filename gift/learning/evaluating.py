"""Evaluates a run, a model behind an endpoint or a file of answers, and writes the results."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from gift.learning import cases as ablation
from gift.learning.case_media import CaseMedia
from gift.learning.cases import Case, Reply, cases_of
from gift.learning.endpoint_answers import EndpointAnswers
from gift.learning.judge import Judge
from gift.learning.metrics import open_metrics
from gift.learning.scores import Evaluation, scored, summarised
from gift.model import checkpoint, run_folder
from gift.model.plots import plot_ablation
from gift.runtime.errors import GiftError
from gift.schemas.dataset import Dataset
from gift.schemas.types import Record


class Answered(NamedTuple):
    cases: list[Case]
    replies: list[Reply]
    notices: Sequence[str] = ()


def answered_by_run(run: Path, dataset: Dataset, records: Sequence[Record]) -> Answered:
    from gift.learning.run_answers import run_replies
    from gift.model import preflight
    from gift.model.features import Features
    from gift.model.trained import load_vegas

    state = checkpoint.read_state(run)
    preflight.check_encoder(dataset, state.settings.model.sampler.encoder)
    model, cases = load_vegas(run), cases_of(dataset, records, ablation.CONDITIONS)
    features = Features(run / run_folder.CACHE, model.sizes, model.backbone, model.device)
    replies = list(run_replies(model, features, dataset, cases))
    return Answered(cases, replies, list(filter(None, [state.unfinished_notice(run)])))


def answered_by_endpoint(
    endpoint: EndpointAnswers, dataset: Dataset, records: Sequence[Record], *, with_sound: bool
) -> Answered:
    conditions = [name for name in ablation.FOR_ANY_MODEL if with_sound or name != ablation.AUDIO]
    cases = cases_of(dataset, records, conditions)
    replies = endpoint.replies(cases, CaseMedia(dataset, with_sound=with_sound))
    return Answered(
        cases, replies, [] if with_sound else ["No sound was sent. --with-sound is for a model that hears."]
    )


def evaluation_of(answered: Answered, dataset: Dataset, judge: Judge | None, folder: Path) -> Evaluation:
    """A case with no reply is listed, and is in no score. Writes evaluation.json and evaluation.png."""
    pairs, notices = list(zip(answered.cases, answered.replies, strict=True)), list(answered.notices)
    failures = [
        {"id": case.record.id, "condition": case.condition, "error": reply.failure}
        for case, reply in pairs
        if reply.failure
    ]
    if len(failures) == len(pairs):
        raise GiftError(f"There is no answer to score. {failures[0]['error'] if failures else ''}".strip())
    if failures:
        notices.append(f"{len(failures)} of {len(pairs)} cases have no reply. The first: {failures[0]['error']}")
    pairs = [(case, reply) for case, reply in pairs if not reply.failure]
    metrics = open_metrics(dataset, judge, notices) if any(not case.record.options for case, _ in pairs) else {}
    result = summarised([scored(case, reply, metrics) for case, reply in pairs])
    result = replace(result, failures=failures, notices=notices, folder=str(folder))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / run_folder.EVALUATION).write_bytes(msgspec.json.format(msgspec.json.encode(result)))
    plot_ablation(result.scores, result.chance, folder / run_folder.EVALUATION_PICTURE)
    return result
