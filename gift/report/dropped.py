"""Why records were dropped, in plain words and with examples."""

from collections import defaultdict

from msgspec import Struct

from gift.schemas.dataset import Dataset
from gift.schemas.reasons import Reason

_EXAMPLES = 2
PLAIN_WORDS: dict[str, str] = {
    Reason.UNWRITTEN: "the writer gave no answer",
    Reason.UNANSWERED: "the scene does not answer your question",
    Reason.SCHEMA: "a field is missing or malformed",
    Reason.REFERENCES: "it cites no evidence of its clip",
    Reason.QUOTES: "it quotes words that were not said there",
    Reason.PEOPLE: "it refers to someone whom its evidence is not about",
    Reason.CLAIMS: "the scene contradicts it, or its answer goes beyond its steps",
    Reason.TIMES: "it names a time outside its clip",
    Reason.PERSONAL: "it guesses at age, gender, ethnicity or health",
    Reason.GIVEAWAY: "the question gives the answer away",
    Reason.MODALITIES: "it does not need the inputs that its kind calls for",
    Reason.ENTAILMENT: "the scene does not bear out one of its steps",
    Reason.DUPLICATE: "it repeats another record, or its clip is a copy of another",
    Reason.SPLIT_LEAK: "its footage is also in another split",
    Reason.LABEL_CAP: "its label is too common",
    Reason.BLIND: "its answer is so common that it could be guessed",
    Reason.NO_PARTNERS: "there are too few other clips to hide its frames among",
    Reason.REVIEW: "a person rejected it",
    Reason.TWIN_WITHDRAWN: "a person rejected or rewrote it, or the last of its twins",
}


class Example(Struct):
    instruction: str
    response: str
    detail: str


class Dropped(Struct):
    reason: str
    meaning: str
    records: float
    examples: list[Example]


def in_plain_words(reason: str) -> str:
    return PLAIN_WORDS.get(reason, reason)


def dropped_records(dataset: Dataset) -> list[Dropped]:
    """The commonest reason first."""
    counts = dataset.manifest.counts.get("rejected", {})
    examples: defaultdict[str, list[Example]] = defaultdict(list)
    for row in dataset.rows(dataset.shards("rejected"), ["reason", *Example.__struct_fields__]):
        if len(own := examples[row.pop("reason")]) < _EXAMPLES:
            own.append(Example(**row))
    ordered = sorted(counts, key=lambda reason: -counts[reason])
    return [Dropped(reason, in_plain_words(reason), counts[reason], examples[reason]) for reason in ordered]
