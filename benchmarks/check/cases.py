"""The model-written statements, half of which are false in a small way."""

from pathlib import Path

import msgspec

_FOLDER = Path(__file__).with_name("statements")


class Statement(msgspec.Struct):
    video: str
    response: str
    is_true: bool
    fault: str | None

    @property
    def source(self) -> str:
        return Path(self.video).name


def statements(side: str) -> list[Statement]:
    return msgspec.json.Decoder(Statement).decode_lines((_FOLDER / f"{side}.jsonl").read_bytes())
