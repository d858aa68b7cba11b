"""Patterns for paths: `*` stays within a folder, `**` crosses folders, and `**/` also matches no folder at all."""

import fnmatch
import re

_TOKEN = re.compile(r"\*\*/|\*\*|\[!?+\]?+[^\]]*\]|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": r"[^/\\]*"}


def compile_glob(pattern: str) -> re.Pattern[str]:
    """For `fullmatch`. fnmatch's own `*` crosses folders, and fsspec's globs refuse `**.mp4`."""
    tokens = _TOKEN.findall(pattern)
    parts = (_WILDCARDS.get(token) or fnmatch.translate(token)[:-2] for token in tokens)  # Less its end anchor.
    return re.compile("".join(parts), re.DOTALL)
