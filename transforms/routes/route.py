"""What every route does: each reply that lasts is kept with its source, so that none is paid for twice."""

from typing import NamedTuple

from gift.runtime.completions import Body, Completion
from gift.runtime.hashing import digest
from gift.transforms.engine.store import Store, source_folder

KEY_LENGTH = 24


class Request(NamedTuple):
    source_id: str
    key: str
    body: Body


def request_for(source_id: str, body: Body, *also: object) -> Request:
    """`also` is whatever else the reply depends on."""
    return Request(source_id, digest(*also, body, length=KEY_LENGTH), body)


def reply_name(source_id: str, key: str) -> str:
    return f"{source_folder(source_id)}/reply-{key}"


class Answer(NamedTuple):
    """`spent` is the tokens that this run paid for it."""

    completion: Completion
    spent: int = 0


class Route:
    def __init__(self, store: Store) -> None:
        self._store = store

    def ask(self, request: Request) -> Answer:
        name = reply_name(request.source_id, request.key)
        kept = self._store.find(name, Completion)
        if kept and kept.lasts:
            return Answer(kept)
        answer = self._fetch(request)
        if answer.completion.lasts:
            self._store.put(name, answer.completion)
        return answer

    def _fetch(self, request: Request) -> Answer:
        raise NotImplementedError
