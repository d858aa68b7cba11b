"""Reads a text file in whichever encoding it was saved."""

import re
from typing import NamedTuple

from gift.runtime import storage
from gift.runtime.errors import InputError
from gift.transforms.engine.notices import Notice

MAX_SUBTITLE_BYTES = 20 << 20
MAX_TABLE_BYTES = 1 << 30
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
_USUAL = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "koi8-r", "cp874"]
_USUAL += ["gb18030", "big5", "cp932", "euc_jp", "cp949"]
_PRIOR: dict[str | None, float] = {"cp1252": 0.07}  # One or two accents tell chardet next to nothing.


class Text(NamedTuple):
    """`text` has `\\n` line ends and no byte-order mark."""

    text: str
    encoding: str

    def notices(self, uri: str, stage: str) -> list[Notice]:
        advice = "If its letters are wrong, save it as UTF-8, or give a build the right one as ingest.encoding"
        guess = Notice(uri, stage, f"it is not Unicode, and was read as {self.encoding}. {advice}", "guessed")
        return [] if self.encoding in _UNICODE else [guess]


def read_bytes(uri: str, limit: int) -> bytes:
    file = storage.stat(uri)
    if file is None:
        raise InputError("there is no such file")
    if file.size_in_bytes > limit:
        raise InputError(f"it is {file.size_in_bytes >> 20} MB, over the limit of {limit >> 20} MB; split it")
    try:
        return storage.read(uri)
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}") from error


def read_text(uri: str, limit: int, encoding: str | None = None) -> Text:
    return decode_text(read_bytes(uri, limit), encoding)


def decode_text(data: bytes, encoding: str | None = None) -> Text:
    """`encoding` is for a file that is not Unicode."""
    import chardet

    others = [encoding] if encoding else _USUAL
    likely = chardet.detect_all(
        data,
        include_encodings=_UNICODE + others,
        no_match_encoding=others[0],
        max_bytes=len(data) + 1,
        ignore_threshold=True,
        compat_names=False,
    )
    found = max(likely, key=lambda own: max(own["confidence"], _PRIOR.get(own["encoding"], 0)))["encoding"]
    if found is None:
        raise InputError("it is not a text file; unpack an archive, and give a spreadsheet its own suffix")
    try:
        text = data.decode(found)
    except UnicodeError as error:
        raise InputError(f"its text is damaged ({error}); save it as UTF-8") from error
    return Text(re.sub(r"\r+\n|\r", "\n", text.replace("\ufeff", "")).rstrip("\0\x1a"), found)
