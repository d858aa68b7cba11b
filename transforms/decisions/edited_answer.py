"""The short answer and the label of a response that a person has rewritten."""

import re

from msgspec.structs import replace

from gift.runtime.text import plain_words
from gift.schemas.types import Record
from gift.transforms.wording.terms import EMOTIONS, EVENTS, labels_in, sentences_of, unquoted

_DENIED = re.compile(
    r"(?:\b(?:not|no|never|nor|neither|rather than|instead of)\b|n[’']t\b)[^,.;:]*?(?=[,.;:]|\bbut\b|$)"
)


def with_response(record: Record, response: str) -> Record:
    """A `traits` response states its label first. Any other opens with its short answer."""
    if response == record.response:
        return record
    opening = next(iter(sentences_of(response)), response)
    edited = replace(record, response=response, steps=None)
    if record.kind == "traits":
        label = _label_in(opening, record.label)
        return replace(edited, answer=label, label=label)
    if record.answer and response.startswith(record.answer) and opening in record.answer:
        return edited
    options = [plain_words(option) for option in record.options or ()]
    index = options.index(plain_words(opening)) if plain_words(opening) in options else None
    label = _label_in(opening, record.label) if record.label in EMOTIONS else None
    return replace(
        edited, answer=opening, label=label, answer_index=index, options=None if index is None else record.options
    )


def _label_in(sentence: str, former: str | None) -> str | None:
    """The one of its kind that the sentence affirms, if there is just one."""
    affirmed = _DENIED.sub(" ", unquoted(sentence))
    named = labels_in(affirmed)
    if family := next((own for own in (EMOTIONS, EVENTS) if former in own), None):
        named &= set(family)
    elif former and former in affirmed:
        return former
    return named.pop() if len(named) == 1 else None
