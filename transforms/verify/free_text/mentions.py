"""Replaces each quote, and each phrase that picks someone out, by a token. What is left is easier to read."""

import re
from typing import NamedTuple

from gift.transforms.verify.free_text.interview import GUESTS, HOSTS
from gift.transforms.verify.free_text.verbs import FINITE_VERB
from gift.transforms.wording.references import Mention, References
from gift.transforms.wording.terms import QUOTE

PERSON, QUOTED = r"§\d+", r"¶\d+"
_SINGLE_QUOTED = re.compile(r"(?<!\w)['‘]((?:[^'‘’]|(?<=\w)['’](?=\w))+)['’](?!\w)")
# A writer's own word tells which of their phrases a pronoun goes back to. It is never held against a face.
_PRONOUN_OF = dict.fromkeys(["man", "guy", "boy", "gentleman", "actor"], "he")
_PRONOUN_OF |= dict.fromkeys(["woman", "girl", "lady", "actress", "hostess"], "she")
_OTHER_NOUNS = (
    "person|one|speaker|listener|comedian|performer|singer|panell?ist|friend|companion|partner|colleague|co-?worker"
    "|boss|employee|student|teacher|lecturer|candidate|opponent|character|participant|blonde?|brunette|redhead"
)
_NOUN = rf"(?:{'|'.join([*_PRONOUN_OF, *HOSTS, *GUESTS])}|{_OTHER_NOUNS})"
PLACE = (
    r"(?:(?:in|at|on) the |(?=\w+[ -](?:left|right)))(?:top|bottom|upper|lower)(?:[ -](?:left|right))?"
    r"|(?:on|to|at) (?:the )?(?:far )?(?:left|right)|in the (?:middle|cent(?:re|er))"
)
_PLACE = (
    rf"(?:(?:sitting|seated|standing) )?(?:{PLACE})(?:-hand)?(?: (?:side|window|panel|box|corner))?(?: of the \w+)?"
)
_COLOUR = "black|white|gr[ae]y|red|blue|navy|green|yellow|orange|pink|purple|brown|beige|tan|maroon|teal|cream"
_WORN = (
    r"(?:t-|sweat|under)?shirt|tee|top|blouse|sweater|jumper|cardigan|hoodie|jacket|blazer|suit|coat|vest|waistcoat"
    r"|dress|tie|scarf|hat|cap|beanie|mask|helmet|hood|(?:sun)?glasses|beard|goatee|m[ou]+stache|hair|ponytail"
    r"|earrings|necklace|polo|turtleneck|uniform|costume|outfit|clothes|armou?r|cape|robe|microphone|headphones"
    r"|sleeves|bun|braids|stripes|plaid"
)
_THING = rf"(?:(?:a|an|the) )?(?:(?!{FINITE_VERB} )[a-z-]+,? ){{0,3}}(?:{_WORN})\b"
_IN_A_COLOUR = rf"(?:(?:all|dark|light|pale) )?(?:{_COLOUR})\b"
_LOOKS = rf"(?:dressed in|in|with|wearing|holding) (?:{_THING}(?: (?:and|over) {_THING})?|{_IN_A_COLOUR})"
_THEN_ITS_VERB = rf"(?= (?:then |also |never |later |first |\w+ly )?{FINITE_VERB}\b)"
# Before its verb, a description may say anything.
_ANY_WORD = r"(?!who |and [§t]|as |while |when )[\w'-]+"
_ANY_LOOKS = rf"(?:dressed in|in|with|wearing|holding|behind)(?: {_ANY_WORD}){{1,8}}?(?<! and){_THEN_ITS_VERB}"
_DEED = rf"\S+(?: that \S+ (?:is|are|was|has)\b)?(?: \S+)*?(?:{_THEN_ITS_VERB}|(?=[,.;?]|$))"
_DESCRIPTION = re.compile(
    rf"\b(?:(?P<article>the|an?|his|her) (?P<kind>(?:(?!{FINITE_VERB} |the |an? |that )[a-z-]+,? ){{0,3}}?)"
    rf"(?P<noun>{_NOUN})\b(?![ -]{_NOUN}\b|-)"
    rf"(?P<details>(?: (?:{_PLACE}|{_ANY_LOOKS}|{_LOOKS}))*)(?: who (?P<deed>{_DEED}))?|whoever (?P<whoever>{_DEED}))"
)


class Description(NamedTuple):
    """`people` is set where the words are one of gift's own references."""

    text: str
    noun: str = "person"
    kind: str = ""  # The adjectives before the noun.
    details: str = ""
    deed: str = ""
    people: frozenset[str] = frozenset()

    @property
    def is_bare(self) -> bool:
        return not (self.details or self.deed)

    @property
    def pronoun(self) -> str | None:
        return _PRONOUN_OF.get(self.noun)


class Tokens:
    """Of one text, through all its sentences."""

    def __init__(self, references: References) -> None:
        self._references = references
        self._descriptions: list[Description] = []
        self._quotes: list[str] = []

    def mask(self, sentence: str) -> str:
        text = self._references.mask(re.sub("[§¶]", " ", sentence), self._reference).text
        text = QUOTE.sub(lambda match: self._quote(match[1] or match[2] or ""), text)
        text = _SINGLE_QUOTED.sub(lambda match: self._quote(match[1]), text)
        return _DESCRIPTION.sub(self._described, " ".join(text.lower().replace("’", "'").split()))

    def description(self, token: str) -> Description:
        return self._descriptions[int(token[1:])]

    def quote(self, token: str) -> str:
        return self._quotes[int(token[1:])]

    def unmask(self, text: str) -> str:
        text = re.sub(PERSON, lambda match: self.description(match[0]).text, text)
        return re.sub(QUOTED, lambda match: self.quote(match[0]), text)

    def _reference(self, mention: Mention) -> str:
        return self._person(Description(mention.reference, people=mention.people))

    def _described(self, match: re.Match[str]) -> str:
        parts = {name: (part or "").strip() for name, part in match.groupdict().items()}
        deed = parts["deed"] or parts["whoever"]
        is_anothers = parts["article"] in ("his", "her")  # "Her guest" is not she.
        kind = f"other {parts['kind']}".strip() if is_anothers else parts["kind"]
        return self._person(Description(match[0], parts["noun"] or "person", kind, parts["details"], deed))

    def _person(self, description: Description) -> str:
        self._descriptions.append(description)
        return f"§{len(self._descriptions) - 1}"

    def _quote(self, text: str) -> str:
        self._quotes.append(text)
        return f"¶{len(self._quotes) - 1}"
