"""Splits a masked sentence into clauses, each with how it is tied to its neighbour."""

import re
from typing import Literal, NamedTuple

from gift.transforms.verify.free_text.mentions import PERSON
from gift.transforms.verify.free_text.verbs import FINITE_VERB, VERB

Link = Literal["and", "then", "after", "before", "while", "when", "because"]
_LINKS: dict[str, Link] = {
    **dict.fromkeys(["and", "but", "yet", "whereas", ""], "and"),
    **dict.fromkeys(
        ["and then", "then", "and later", "but then", "but later", "after which", "and afterwards", "and only then"],
        "then",
    ),
    **dict.fromkeys(["after", "once"], "after"),
    **dict.fromkeys(["before", "until"], "before"),
    **dict.fromkeys(["while", "as", "whilst"], "while"),
    "when": "when",
}
# What follows these is a reason or an aim, which no perceiver sees.
_MOTIVE = re.compile(
    r",? \b(?:because|since|so that|so as|in order|in an? (?:attempt|effort|bid)|out of|hoping|trying|wanting|intending"
    r"|which (?:shows|suggests|means)|(?<=, )suggesting|showing that|(?:just|only|purely|mainly) to)\b.*"
)
SUBJECT = (
    rf"(?:{PERSON}(?: and {PERSON})?|he|she|they|someone|somebody|nobody|no one|the (?:studio )?(?:audience|crowd)"
    r"|(?:both|neither|the two)(?: of them|(?: of the two)? (?:people|men|women|speakers)| person| man| woman)?)"
)
_ADVERB = r"(?:(?:then|also|just|never|later|only|simply|first|finally|immediately|\w+ly) )*"
_WORDS = "|".join(sorted(filter(None, _LINKS), key=len, reverse=True))
_LEAD = r"(?:(?:right|just|only|shortly|soon|immediately|even) )?"
_OPENS_A_CLAUSE = (
    rf"(?:{SUBJECT} {_ADVERB}(?:{VERB}|doesn't|didn't|don't|isn't|can)\b"
    rf"|{_ADVERB}(?:{FINITE_VERB}|(?={VERB}\b)\w+ing)\b)"
)
_BOUNDARY = re.compile(rf"(?:[,;:]? {_LEAD}(?P<word>{_WORDS}),?|[,;:]) (?={_OPENS_A_CLAUSE})")
_OPENING = re.compile(rf"{_LEAD}(?P<word>after|once|before|while|as|when) ")
_SEQUEL = re.compile(r"(?:then|next|later|afterwards?|(?:right |just )?after (?:that|this)|just after(?=,)),? ")
_SEQUEL_AFTER_THE_SUBJECT = re.compile(rf"^({SUBJECT}) then ")
_MEANWHILE = re.compile(r"(?:meanwhile|during this|at the same time),? ")
_TURNED_ROUND: dict[Link, Link] = {"after": "then", "before": "after"}


class Clause(NamedTuple):
    """`link` ties it to the clause before: "after" means that the one before comes after this one."""

    link: Link
    text: str
    is_backdrop: bool = False  # It gives the time of the clause that follows, as in "While A talks, B nods".


def clauses_of(sentence: str) -> list[Clause]:
    text = re.sub(r"^(?:observed|inferred|yes|no)[:,] |[.!? ]+$", "", sentence)
    motive = _MOTIVE.search(text)
    text = text[: motive.start()] if motive else text
    text = _SEQUEL_AFTER_THE_SUBJECT.sub(r"then \1 ", text)
    link: Link = "and"
    if opener := _SEQUEL.match(text) or _MEANWHILE.match(text):
        link, text = "then" if opener.re is _SEQUEL else "when", text[opener.end() :]
    lead_in = re.match(
        r"(?:(?:at|from|between|in|near|towards?|early|by|around|about|for|during|late) [^,§¶]*, )?", text
    )
    opening = _OPENING.match(text, lead_in.end() if lead_in else 0)
    if opening:
        text = text[: opening.start()] + text[opening.end() :]
    clauses, start = [], 0
    for boundary in _BOUNDARY.finditer(text, lead_in.end() if lead_in else 0):
        clauses.append(Clause(link, text[start : boundary.start()]))
        link, start = _LINKS[boundary["word"] or ""], boundary.end()
    clauses.append(Clause(link, text[start:]))
    if opening and len(clauses) > 1:
        word = _LINKS[opening["word"]]
        clauses[:2] = [clauses[0]._replace(is_backdrop=True), clauses[1]._replace(link=_TURNED_ROUND.get(word, word))]
    return [*clauses, Clause("because", motive[0])] if motive else clauses
