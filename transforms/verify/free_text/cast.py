"""Whom a text's descriptions and pronouns stand for, as far as that can be told."""

import re
from collections.abc import Callable

from gift.transforms.elements import Perceived
from gift.transforms.verify.free_text.interview import GUESTS, HOSTS
from gift.transforms.verify.free_text.mentions import PERSON, Description, Tokens
from gift.transforms.verify.free_text.who import ByLooks, described

ANYONE = ("someone", "somebody")
NOBODY = ("nobody", "no one", "neither")
# Whether the scene supports that this person does what these masked words say.
Does = Callable[[str, str], bool]


class Cast:
    def __init__(self, tokens: Tokens, scene: Perceived, by_looks: ByLooks | None, does: Does) -> None:
        self._tokens, self._scene, self._by_looks, self._does = tokens, scene, by_looks, does
        self._everyone = [person.id for person in scene.people]
        self._mentioned: list[str] = []
        self._people: dict[str, str | None] = {}

    def note(self, text: str) -> None:
        self._mentioned += re.findall(PERSON, text)

    def antecedent(self, pronoun: str, *, prefer: str = "", never: str = "") -> str:
        """The token that a pronoun goes back to, or none."""
        fitting = [token for token in self._mentioned if self._tokens.description(token).pronoun in (pronoun, None)]
        if prefer in fitting or (pronoun == "they" and prefer):
            return prefer
        return next((token for token in reversed(fitting) if token != never), "")

    def subjects(self, subject: str) -> list[str | None]:
        """Empty where it cannot be told who is meant. A None among them is anyone."""
        if subject in ANYONE:
            return [None]
        if tokens := re.findall(PERSON, subject):
            people = [self.person(token) for token in tokens]
            return people if all(people) else []
        is_of_all = subject in NOBODY[:2] or len(self._everyone) == 2
        return list(self._everyone) if is_of_all else []

    def counterpart(self, words: str, subject: str) -> str | None:
        """Whom the subject acts toward. Of two people, a pronoun or a bare noun can only be the other."""
        is_token = re.fullmatch(PERSON, words)
        if is_token and (self.person(words) or not self._tokens.description(words).is_bare):
            return self.person(words)
        left = set(self._everyone) - set(self.subjects(subject))
        return left.pop() if len(self._everyone) == 2 and len(left) == 1 else None

    def person(self, token: str) -> str | None:
        if token not in self._people:
            self._people[token] = None  # While it is worked out, since it is among those mentioned.
            self._people[token] = self._resolved(token)
        return self._people[token]

    def _resolved(self, token: str) -> str | None:
        description = self._tokens.description(token)
        if description.deed:
            doers = [person for person in self._everyone if self._does(person, description.deed)]
            return doers[0] if len(doers) == 1 else None
        if person := described(description, self._scene, self._by_looks):
            return person
        return None if description.details else self._from_context(token)

    def _from_context(self, token: str) -> str | None:
        """A bare "the man" is whom the text has already called so, or else, of two people, the one that it has not."""
        own = self._tokens.description(token)
        same, different = set(), set()
        for other in self._mentioned:
            earlier, person = self._tokens.description(other), self.person(other)
            if person and _must_differ(own, earlier):
                different.add(person)
            elif person and earlier.noun == own.noun and not own.kind:
                same.add(person)
        if len(same) == 1:
            return same.pop()
        left = set(self._everyone) - different
        return left.pop() if different and len(left) == 1 else None


def _must_differ(own: Description, other: Description) -> bool:
    nouns = {own.noun, other.noun}
    are_host_and_guest = not (nouns.isdisjoint(HOSTS) or nouns.isdisjoint(GUESTS))
    return "other" in own.kind or are_host_and_guest or {own.pronoun, other.pronoun} == {"he", "she"}
