"""A token budget that all the workers of one run share, through the work store."""

import threading
import uuid

from gift.runtime import storage
from gift.runtime.errors import SetupError
from gift.transforms.engine.store import Store


class Budget:
    """Each worker posts what it has spent or reserved before it asks, so the limit holds to within a request each."""

    def __init__(self, limit: int | None, store: Store) -> None:
        self._limit, self._store, self._lock = limit, store, threading.Lock()
        self._name, self._spent = f"spent/{uuid.uuid4().hex}", 0

    def reserve(self, tokens: int) -> None:
        if self._limit is None:
            return
        with self._lock:
            if self._spent_by_others() + self._spent + tokens > self._limit:
                raise SetupError(
                    f"The next request could pass endpoint.token_budget ({self._limit}). "
                    "Replies so far are cached; run again to go on."
                )
            self._spent += tokens
            self._store.put(self._name, self._spent)

    def refund(self, tokens: int) -> None:
        with self._lock:
            self._spent -= tokens

    def _spent_by_others(self) -> int:
        files = storage.walk(self._store.uri("spent"))
        names = [file.path.removeprefix(f"{self._store.root}/") for file in files]
        others = [name for name in names if name != self._name and "/." not in name]  # Hidden ones are half written.
        return sum(self._store.find(name, int) or 0 for name in others)
