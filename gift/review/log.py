"""Reads a dataset's logs of decisions and corrections, on disk or in a bucket."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from gift.runtime import storage
from gift.schemas.corrections import CORRECTION_FILE, Correction
from gift.schemas.reviews import REVIEW_FILE, SUBJECT_FILE, Decision, SavedSubject, judgements, parse_lines


def read_log(folder: str) -> list[Decision]:
    """Every line, each with its subject where a build has saved one for it."""
    subjects = {saved.record_id: saved.subject for saved in saved_subjects(folder)}
    uri = storage.join(folder, REVIEW_FILE)
    log = parse_lines(read_if_present(uri), Decision, uri)
    return [replace(decision, subject=decision.subject or subjects.get(decision.record_id)) for decision in log]


def saved_subjects(folder: str) -> list[SavedSubject]:
    uri = storage.join(folder, SUBJECT_FILE)
    return parse_lines(read_if_present(uri), SavedSubject, uri)


def standing_by_source(log: Iterable[Decision]) -> dict[str, list[Decision]]:
    by_source = defaultdict(list)
    for decision in judgements(log):
        by_source[decision.source_id].append(decision)
    return dict(by_source)


def read_corrections(folder: str) -> list[Correction]:
    uri = storage.join(folder, CORRECTION_FILE)
    return parse_lines(read_if_present(uri), Correction, uri)


def read_if_present(uri: str) -> bytes:
    return storage.read(uri) if storage.exists(uri) else b""
