"""A token budget that all the workers of one run share, through the work store."""

import threading
import uuid

from gift.runtime import storage
from gift.runtime.errors import SetupError
from gift.transforms.engine.store import Store

FOLDER = "spent"
_GRANTS = 50


class Budget:
    """A worker takes it in grants, each a new object, since a bucket allows about one write a second to a name."""

    def __init__(self, limit: int | None, store: Store) -> None:
        self._limit, self._store, self._lock = limit, store, threading.Lock()
        self._in_hand = 0
        self._grants: dict[str, int] = {}

    def reserve(self, tokens: int) -> None:
        if self._limit is None:
            return
        with self._lock:
            if tokens > self._in_hand:
                self._in_hand += self._grant(tokens - self._in_hand, self._limit)
            self._in_hand -= tokens

    def refund(self, tokens: int) -> None:
        with self._lock:
            self._in_hand += tokens

    def _grant(self, needed: int, limit: int) -> int:
        left = limit - self._granted()
        if needed > left:
            raise SetupError(
                f"The next request could pass endpoint.token_budget ({limit}). "
                "Replies so far are cached; run again to go on."
            )
        grant = min(left, max(needed, limit // _GRANTS))
        self._store.put(f"{FOLDER}/{uuid.uuid4().hex}", grant)
        return grant

    def _granted(self) -> int:
        names = [file.path.removeprefix(f"{self._store.root}/") for file in storage.walk(self._store.uri(FOLDER))]
        for name in names:
            if name not in self._grants and "/." not in name:  # Hidden ones are half written.
                self._grants[name] = self._store.find(name, int) or 0
        return sum(self._grants.get(name, 0) for name in names)
