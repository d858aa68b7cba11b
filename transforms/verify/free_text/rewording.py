"""Turns a sentence that is built in a roundabout way into a plain one that claims the same."""

import re

_REMARK = r"(?:comment|remark|line|point|claim|suggestion|joke|mention|statement|words?)"
_PLAINER = [
    (r"^it(?:'s|’s| is| was) (the .+?) who ", r"\1 "),
    (r"^according to (.+?), ", r"\1 says that "),
    (rf"^the (?:\w+ )?{_REMARK} (?:about|that|of|on) (.+) (?:comes? from|is made by) (.+?)\.?$", r"\2 mentions \1"),
    (r"^the (?:\w+ )?question (about .+) (?:comes from|is asked by) (.+?)\.?$", r"\2 asks \1"),
    (
        rf"\b(?:the|a) {_REMARK} (?:about|that|of|on) (.+?) comes(?= (?:right |just )?(?:before|after))",
        r"someone mentions \1",
    ),
    (r"\b(?:the|a) question (about .+?) comes(?= (?:right |just )?(?:before|after))", r"someone asks \1"),
    (r"\bthe one (?:who|that) (?=\w+s\b)", "the person who "),
    (r"^(whoever .+?|the (?:\w+ )?\w+ who .+?) (?:is wearing|wears) ", r"\1 is the person wearing "),
    (
        r"^(whoever .+?|the (?:\w+ )?\w+ who .+?) has (?=(?:[\w-]+ ){0,3}(?:hair|beard|glasses))",
        r"\1 is the person with ",
    ),
    (
        r"^(whoever .+?|the (?:\w+ )?\w+ who .+?) (?:is|sits|stands)(?: sitting| standing)? (?=(?:on|in) the )",
        r"\1 is the person ",
    ),
    (r"^(.+?) (?:opens|begins|starts(?: off| out)?) by (?=\w+ing)", r"at the start, \1 is "),
    (r"^(.+?) (?:ends|closes|finishes|wraps up) by (?=\w+ing)", r"at the end, \1 is "),
    (
        r"^the (?:conversation|clip|scene|exchange) (?:starts|opens|begins) with (.+?) (?=\w+ing )",
        r"at the start, \1 is ",
    ),
    (r'^(["“].+?),?(["”]),? (says|asks|replies|adds) ([^,.]+)', r"\4 \3 \1\2"),
    (r"^(?:of|among) the (?:two|three|four|five)(?: \w+)?, ", ""),
    (r"\b(after|before|when|while) the " + _REMARK + r" (?:about|that|of|on) ", r"\1 someone mentions "),
    (r"\b(as|while|when|after) (?:s?he|they) (?:(?:is|are) (?:being )?told|hears?)\b", r"\1 someone says"),
    (r"\band follows (?:it|this|that) (?:up )?with\b", "and then says"),
    (r"\band (adds|goes on to)\b", r"and then \1"),
    (r'(["”]) and (["“])', r"\1 and says \2"),
    (r"\bwithout saying (?:a word|anything)", "and says nothing"),
    (r"\buses the (?:words?|phrase)\b", "says"),
    (r"\banyone\b", "someone"),
    (r"\band ([^,]+?) (?:later(?: on)?|afterwards)(?=[.,]|$)", r"and then \1"),
    (r" first(?=,? and (?:only )?(?:then|later|afterwards))", ""),
    (r"\bonly (?:afterwards|later|then) does\b", "then"),
]


def plainly(sentence: str) -> str:
    for pattern, replacement in _PLAINER:
        sentence = re.sub(pattern, replacement, sentence, flags=re.IGNORECASE)
    return sentence
