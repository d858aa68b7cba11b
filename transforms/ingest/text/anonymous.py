"""Stands in for the names in a user's file, which are never stored."""

from collections.abc import Hashable


class AnonymousIds:
    """Numbered by first appearance."""

    def __init__(self) -> None:
        self._ids: dict[Hashable, str] = {}

    def of(self, name: Hashable) -> str:
        return self._ids.setdefault(name, f"speaker {len(self._ids) + 1}")
