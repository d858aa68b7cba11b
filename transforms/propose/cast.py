"""The ids by which a model speaks of a clip's people, and the references that take their place in a record."""

import re

from gift.schemas.types import Person
from gift.transforms.questions.facts import Facts
from gift.transforms.wording.terms import QUOTE

_ID_OR_QUOTE = re.compile(rf"\bP\d+\b|{QUOTE.pattern}")


class Cast:
    """It leaves out anyone whom no words pick out."""

    def __init__(self, facts: Facts) -> None:
        self._references = facts.references
        named = [person for person in facts.people if facts.references.of(person.id)]
        self.people: dict[str, Person] = {f"P{number}": person for number, person in enumerate(named, 1)}
        self._ids: dict[str | None, str] = {person.id: name for name, person in self.people.items()}

    def id_of(self, person: str | None) -> str | None:
        return self._ids.get(person)

    def person(self, name: str | None) -> str | None:
        """An id that is nobody's stays as it is, and so matches no evidence."""
        return self.people[name].id if name and name in self.people else name

    def reference(self, name: str) -> str:
        """For an id that is nobody's, words that the verifier refuses."""
        return self._references.of(self.person(name)) or f"person {name.removeprefix('P')}"

    def is_named_in(self, text: str) -> bool:
        return any(match[0].startswith("P") for match in _ID_OR_QUOTE.finditer(text))

    def rendered(self, text: str) -> str:
        """Whatever is in quotes was spoken, and stays."""

        def replacement(match: re.Match[str]) -> str:
            if not match[0].startswith("P"):
                return f"“{match[1] or match[2] or ''}”"
            reference = self.reference(match[0])
            opens_a_sentence = re.search(r"(?:^|[.!?] )$", match.string[: match.start()])
            return reference[:1].upper() + reference[1:] if opens_a_sentence else reference

        return _ID_OR_QUOTE.sub(replacement, " ".join(text.split()))
