"""Where the real test data lies, and where a benchmark may write."""

import os
from pathlib import Path

from gift.transforms.models.cache import cache_root

SHARED = Path(os.environ.get("GIFT_SHARED") or Path(__file__).resolve().parents[2] / "shared")
MEDIA = SHARED / "media"
FORMATS = SHARED / "formats"


def scratch(name: str) -> Path:
    folder = cache_root() / "benchmarks" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def print_table(rows: list[dict]) -> None:
    print("\n| " + " | ".join(rows[0]) + " |\n|" + "---|" * len(rows[0]))
    for row in rows:
        print("| " + " | ".join(f"{v:.3f}" if isinstance(v, float) else str(v) for v in row.values()) + " |")
