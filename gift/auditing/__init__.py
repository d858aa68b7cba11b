"""Audits a dataset or a question file."""

import os
from pathlib import Path

import msgspec

from gift.auditing.findings import Audit, audit_items
from gift.auditing.items import dataset_items, file_items
from gift.runtime import storage
from gift.runtime.errors import UsageError
from gift.schemas.dataset import Dataset

LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_MOST_RECORDS = 50_000


def audit(
    target: str | os.PathLike[str],
    *,
    train: str | os.PathLike[str] | None = None,
    language_model: str | None = LANGUAGE_MODEL,
    model_limit: int = 300,
    hard: str | os.PathLike[str] | None = None,
) -> Audit:
    """What predictors that never see the video score on a dataset folder or a question file.

    `train` is a question file to fit the text-only model on; by default, the training file beside the target.
    `hard` is a JSONL file to write the questions to that every blind predictor fails.
    """
    name = os.fspath(target)
    problems: list[str] = []
    if storage.exists(storage.join(storage.absolute(name), "manifest.json")):
        items = dataset_items(Dataset(name), _MOST_RECORDS)
    else:
        items, problems = file_items(name)
        train = train or _training_sibling(name)
    training, more = file_items(os.fspath(train)) if train else ([], [])
    findings, unsolved = audit_items(items, training, language_model, len(items) if hard else model_limit)
    if hard:
        if Path(hard).resolve() in (Path(name).resolve(), Path(train or name).resolve()):
            raise UsageError(f"{hard} is being audited; write the subset to another file.")
        storage.write(storage.absolute(hard), msgspec.json.Encoder().encode_lines(unsolved))
    return msgspec.structs.replace(findings, unreadable_rows=problems + more)


def _training_sibling(name: str) -> Path | None:
    path = Path(name)
    siblings = (path.with_name(path.name.replace(word, "train")) for word in ("validation", "val", "dev", "test"))
    return next((sibling for sibling in siblings if sibling != path and sibling.is_file()), None)
