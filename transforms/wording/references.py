"""How a record refers to a clip's people, and how those references are found again as opaque names."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, get_args

from gift.schemas.cues import Cue
from gift.schemas.types import Evidence, ModelInput, Person
from gift.transforms.wording.terms import QUOTE, contains, quotes_in

ALL_INPUTS: tuple[ModelInput, ...] = get_args(ModelInput)
_SOMEONE = "someone"
_THE_SPEAKER = "the speaker"  # Questions also use it for whoever says a line, so it is nobody's name.
_ANY_QUOTE_MARK = '[“”"]'
# That a text singles someone out, whoever it may mean.
_DESCRIPTION = re.compile(
    r"\b(?:person|speaker) \d+%?"
    r"|\bthe (?:\w+ )?person (?:on|in|at|from|with|wearing|who)\b"
    r"(?! th(?:e|is) (?:clip|video|picture|image|photo|frame|scene)\b)(?: \w+){0,2}"
)


def identity(item: Evidence) -> str | None:
    """Whom the evidence is about. A corpus's box that is no tracked face has only its place."""
    return item.person or item.place


def voice_of(item: Evidence) -> str | None:
    return item.person or item.speaker


def is_speech(item: Evidence) -> bool:
    return item.modality in ("voice", "words")


def has_several_voices(evidence: Iterable[Evidence]) -> bool:
    """An unsure voice may be a further one."""
    spoken = [item for item in evidence if item.cue in (Cue.TURN, Cue.LINE) and item.labelled_by != "corpus"]
    return len({voice_of(item) for item in spoken}) > 1


class Mention(NamedTuple):
    """Nearly always of one person, but a user's perceiver may give its own the same words as gift's."""

    reference: str
    people: frozenset[str]


class Masked(NamedTuple):
    """A text without its references, whose quotes and times are no claims."""

    text: str
    mentions: list[Mention]

    @property
    def people(self) -> set[str]:
        return {person for mention in self.mentions for person in mention.people}

    @property
    def stranger(self) -> str | None:
        """Words that single someone out, and are nobody's reference."""
        match = _DESCRIPTION.search(QUOTE.sub(" ", self.text).lower())
        return match[0] if match else None


class References:
    """Those of a clip's references that work for someone who has only these inputs."""

    def __init__(
        self, people: Sequence[Person], evidence: Collection[Evidence], inputs: Collection[ModelInput] = ALL_INPUTS
    ) -> None:
        self._sees = "video" in inputs or "image" in inputs
        self._hears = "audio" in inputs or "text" in inputs
        self._several_voices = has_several_voices(evidence)
        self._by_person = {person.id: self._usable(person) for person in people}
        self._places = {item.person: item.place for item in evidence if item.person and item.place and self._sees}
        named = [(reference, person) for person, own in self._by_person.items() for reference in own]
        if self._sees:
            named += [(item.place, item.person or item.place) for item in evidence if item.place]
        self._people_by_key: dict[str, set[str]] = defaultdict(set)
        for reference, person in named:
            if reference != _THE_SPEAKER:
                self._people_by_key[_key(reference)].add(person)

    def of(self, person: str | None) -> str | None:
        return next(iter(self._by_person.get(person or "", ())), self._places.get(person or ""))

    def subject(self, item: Evidence) -> str:
        """Who the evidence is about. Where that is unsure, the words make no guess."""
        if item.place and self._sees:
            return item.place
        for reference in self._by_person.get(item.person or "", ()):
            if not _quotes_line(reference, item):
                return reference
        if is_speech(item):
            return _SOMEONE if self._several_voices else _THE_SPEAKER
        return "the person" if item.labelled_by == "corpus" and not item.person else _SOMEONE

    def mask(self, text: str, alias: Callable[[Mention], str] = lambda mention: _SOMEONE) -> Masked:
        """A reference within a quote is what someone said, and stays."""
        mentions = []

        def replacement(match: re.Match[str]) -> str:
            if not (people := self._people_by_key.get(_key(match[0]))):
                return match[0]
            mentions.append(Mention(match[0], frozenset(people)))
            return alias(mentions[-1])

        longest_first = sorted(self._people_by_key, key=len, reverse=True)
        names = [rf"(?<!\w){re.escape(key)}(?!\w)".replace('"', _ANY_QUOTE_MARK) for key in longest_first]
        return Masked(re.sub("|".join([*names, QUOTE.pattern]), replacement, text, flags=re.IGNORECASE), mentions)

    def _usable(self, person: Person) -> list[str]:
        """Sight comes first, as it quotes no line and so cannot give one away."""
        references = [
            person.sight_reference if self._sees else None,
            person.voice_reference if self._hears else None,
            person.reference if self._sees and self._hears else None,
        ]
        return [reference for reference in references if reference]


def _key(reference: str) -> str:
    return re.sub(_ANY_QUOTE_MARK, '"', reference.lower())


def _quotes_line(reference: str, item: Evidence) -> bool:
    """It would be idle to say that whoever says a line says it."""
    return item.cue == Cue.LINE and any(contains(item.quote or "", quote) for quote in quotes_in(reference))
