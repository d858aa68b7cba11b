"""Where the real test data lies. It is read in place, and never committed."""

import os
from pathlib import Path

SHARED = Path(os.environ.get("GIFT_SHARED") or Path(__file__).resolve().parents[2] / "shared")
MEDIA = SHARED / "media"
FAULTS = SHARED / "faults" / "media"
FORMATS = SHARED / "formats"
