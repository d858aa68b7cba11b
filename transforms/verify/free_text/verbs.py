"""The verbs by which a clause is found, and patterns that cover their forms."""

import re

_IRREGULAR = {
    "be": "is|are|was|were|being",
    "begin": "began",
    "break": "broke",
    "bring": "brought",
    "come": "came",
    "do": "did",
    "get": "got",
    "give": "gave",
    "go": "went",
    "have": "has|had",
    "hold": "held",
    "keep": "kept",
    "make": "made",
    "say": "said",
    "shake": "shook",
    "sit": "sat",
    "speak": "spoke",
    "stand": "stood",
    "take": "took",
    "tell": "told",
}


def conjugated(pattern: str) -> str:
    """In a regular expression, `[[smile grin]]` stands for every form of those verbs."""
    return re.sub(r"\[\[(.*?)\]\]", lambda verbs: f"(?:{'|'.join(map(_forms_of, verbs[1].split()))})", pattern)


def _forms_of(verb: str) -> str:
    if re.search("[^aeiou]y$", verb):
        regular = f"{verb[:-1]}(?:y|ies|ied|ying)"
    elif verb.endswith("e"):
        regular = f"{verb[:-1]}(?:e|es|ed|ing)"
    else:
        regular = f"{verb}(?:e?s|{verb[-1]}?(?:ed|ing))?"
    return f"{regular}|{_IRREGULAR[verb]}" if verb in _IRREGULAR else regular


SAYING = (
    "say tell explain mention suggest state claim add note remark declare insist admit announce describe argue recall "
    "propose comment discuss reveal confirm point share introduce greet thank offer warn exclaim recount list call "
    "name bring recommend urge invite promise cite quote report assert observe mutter stress emphasise emphasize refer "
    "remind assure reassure repeat confess concede maintain predict request demand order instruct advise praise "
    "compliment complain protest joke quip object counter plead beg welcome accuse criticise criticize voice express"
)
ASKING = "ask wonder inquire question"
REPLYING = "answer reply respond"
# No words can bear out a clause with one of these.
SHOWING = (
    "smile grin beam laugh chuckle giggle nod shake lift lower look glance face watch turn listen stay remain appear "
    "seem sound frown sit stand lean gesture wave shrug walk leave hold stare gaze wear have be feel want hope think"
)
_DOING = (
    "raise speak talk interrupt cut keep give break burst start begin continue finish stop come follow show take get "
    "make go pause wait open close agree deny disagree apologise apologize react join chime do let put move use tease "
    "dispute challenge reject refuse end hear"
)
VERB = conjugated(f"[[{SAYING} {ASKING} {REPLYING} {SHOWING} {_DOING}]]")
FINITE_VERB = rf"(?:(?={VERB}\b)(?:[a-z]+(?:s|ed)|said|told|spoke|did|are|were)|doesn't|didn't|isn't|can)"
