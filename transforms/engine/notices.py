"""What a build ignored, guessed or dropped, of input that it could otherwise use."""

import sys
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from gift.schemas.types import Failure

NoticeKind = Literal["ignored", "guessed", "dropped"]
NOTICES_FILE = "notices.jsonl"
_IN_A_SUMMARY = 5


class Notice(Failure, frozen=True, order=True):
    """It travels with the failures, and is parted from them at the end. `count` is of the files that it stands for."""

    kind: NoticeKind
    count: int = 1


def counted_by_kind(notices: Iterable[Notice]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for notice in notices:
        counts[notice.kind] += notice.count
    return dict(counts)


def first_few(notices: Iterable[Notice]) -> list[Notice]:
    """Those about tables and guesses come first, as one of them can touch every record."""
    return sorted(notices, key=lambda notice: (notice.stage != "import", notice.kind != "guessed"))[:_IN_A_SUMMARY]


def say(notices: Iterable[Notice]) -> None:
    """For a command that keeps no list of them."""
    for notice in notices:
        print(f"Note: {notice.source_uri}: {notice.error}.", file=sys.stderr)
