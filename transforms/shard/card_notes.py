"""Keeps what users add to the card. Its last line lists gift's own lines by digest, so that any other is theirs."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from gift.runtime.hashing import digest

_STAMP = "<!-- Text that you add to this card is kept. gift's own lines: {} -->"
_STAMP_PATTERN = re.compile(r"<!-- Text that you add to this card is kept\. gift's own lines: ([0-9a-f\s]*) -->")
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_TOP_LEVEL_KEY = re.compile(r"^(?=[^\s#-][^:\n]*:)", re.MULTILINE)
# The audit's figures are the only lines that do not follow from the manifest.
_AUDIT_LINE = re.compile(r"\| blind predictor \|.*|\|(---\|){4}|\| .* \| [\d.]+% \| .* \| [\d.]+% \|")
_DIGEST_LENGTH = 6


def has_stamp(card: str) -> bool:
    return bool(_STAMP_PATTERN.search(card))


def with_notes(new: str, old: str = "", old_as_generated: str = "") -> str:
    """The new card, with the old one's notes at the ends of their sections.

    `old_as_generated` tells gift's lines apart in a card with no stamp, as format 1's.
    """
    new_front, new_body = split_card(new)
    old_front, old_body = split_card(old)
    notes = _notes(old_body, split_card(old_as_generated)[1])
    own_lines = new_body.strip().splitlines()
    sections: list[list[str]] = [[""]]
    for line in own_lines:
        sections.append([line]) if line.startswith("#") else sections[-1].append(line)
    parts = [part for section in sections for part in ("\n".join(section), *notes.pop(section[0], []))]
    parts += [note for homeless in notes.values() for note in homeless]
    parts.append(_STAMP.format(" ".join(_digests(own_lines))))
    body = "\n\n".join(part.strip("\n") for part in parts if part.strip())
    return f"---\n{_merged_front_matter(new_front, old_front)}---\n\n{body}\n"


def split_card(card: str) -> tuple[str, str]:
    """The front matter without its fences, and the rest."""
    text = card.replace("\r\n", "\n")
    match = _FRONT_MATTER.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


def without_stamp(body: str) -> str:
    return _STAMP_PATTERN.sub("", body)


def _digests(lines: Sequence[str]) -> list[str]:
    return [digest(line.strip(), length=_DIGEST_LENGTH) for line in lines if line.strip()]


def _notes(body: str, as_generated: str) -> dict[str, list[str]]:
    """Runs of lines that gift did not write, by the heading of gift's that they stand under."""
    stamp = _STAMP_PATTERN.search(body)
    lines = without_stamp(body).splitlines()
    filled = [at for at, line in enumerate(lines) if line.strip()]
    written = stamp[1].split() if stamp else _digests(as_generated.splitlines())
    blocks = SequenceMatcher(None, _digests(lines), written, autojunk=False).get_matching_blocks()
    own = {filled[block.a + step] for block in blocks for step in range(block.size)}
    runs: defaultdict[str, list[list[str]]] = defaultdict(list)
    heading, is_open = "", False
    for at, line in enumerate(lines):
        is_old_audit = not stamp and heading == "## Audit" and _AUDIT_LINE.fullmatch(line.strip())
        if at in own or is_old_audit:
            heading = line.strip() if line.startswith("#") else heading
            is_open = False
        elif is_open:
            runs[heading][-1].append(line)
        elif line.strip():
            runs[heading].append([line])
            is_open = True
    return {heading: ["\n".join(run) for run in own_runs] for heading, own_runs in runs.items()}


def _merged_front_matter(new: str, old: str) -> str:
    """`configs` lists the shards, and is gift's. Every other key is the user's to change."""
    new_keys, old_keys = _by_key(new), _by_key(old)
    kept = {key: block for key, block in (new_keys | old_keys).items() if key != "configs"}
    return "".join([*kept.values(), new_keys["configs"]])


def _by_key(front_matter: str) -> dict[str, str]:
    return {block.partition(":")[0]: block for block in _TOP_LEVEL_KEY.split(front_matter) if block}
