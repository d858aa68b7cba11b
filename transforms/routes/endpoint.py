"""The route to an OpenAI-compatible endpoint."""

import threading

from gift.runtime.chat import ChatClient
from gift.runtime.completions import CUT_OFF, token_limit_of
from gift.runtime.errors import SetupError
from gift.transforms.engine.store import Store
from gift.transforms.routes.budget import Budget
from gift.transforms.routes.route import Answer, Request, Route
from gift.transforms.routes.tokens import prompt_tokens
from gift.transforms.settings import EndpointSettings

_MOST_CUT_OFF_IN_A_ROW = 8


def _client(settings: EndpointSettings) -> ChatClient:
    assert settings.url
    return ChatClient(settings.url, settings.key_variable, attempts=settings.attempts, timeout=settings.timeout)


def check_endpoint(settings: EndpointSettings, model: str, store: Store) -> None:
    """Once for each address, model and key, so that a rerun sends nothing."""
    client = _client(settings)
    name = f"endpoints/{client.fingerprint(model)}"
    if not store.entry(name):
        client.check(model, settings.reasoning_effort)
        store.put(name, True)


class EndpointRoute(Route):
    """`limit_setting` names the setting that limits a reply's tokens."""

    def __init__(self, settings: EndpointSettings, store: Store, limit_setting: str) -> None:
        super().__init__(store)
        self._settings, self._limit_setting = settings, limit_setting
        self._client, self._budget = _client(settings), Budget(settings.token_budget, store)
        self._lock, self._cut_off = threading.Lock(), 0

    def _fetch(self, request: Request) -> Answer:
        if self._cut_off >= _MOST_CUT_OFF_IN_A_ROW:
            raise SetupError(
                f"{self._cut_off} replies in a row were cut off, and are paid for all the same. A model's reasoning "
                f"counts too: raise {self._limit_setting}, or lower endpoint.reasoning_effort."
            )
        reserved = prompt_tokens(request.body, self._settings.image_tokens) + token_limit_of(request.body)
        self._budget.reserve(reserved)
        completion = self._client.complete(request.body)
        spent = reserved if completion.tokens is None else completion.tokens
        self._budget.refund(reserved - spent)
        with self._lock:
            self._cut_off = self._cut_off + 1 if completion.refusal == CUT_OFF else 0
        return Answer(completion, spent)
