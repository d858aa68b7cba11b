"""Reads a text file in whichever encoding it was saved."""

import codecs
import re

from gift.runtime import storage
from gift.runtime.errors import InputError

MAX_SUBTITLE_BYTES = 20 << 20
MAX_TABLE_BYTES = 1 << 30
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_USUAL = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "koi8_r", "cp874"]
_USUAL += ["gb18030", "big5", "cp932", "euc_jp", "cp949"]
_WESTERN_SIGNS = set("‘’“”–—…«»¿¡€£°ºª·©®™\xa0")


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


def decode_text(data: bytes) -> str:
    """Text with `\\n` line ends and no byte-order mark."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise InputError("it is a spreadsheet or an archive, not text; save it as CSV or unpack it")
    try:
        text = data.decode(_encoding(data))
    except UnicodeError as error:
        raise InputError(f"its text is damaged ({error}); save it as UTF-8") from error
    if "\0" in text.rstrip("\0"):
        raise InputError("it is not a text file")
    return re.sub(r"\r+\n|\r", "\n", text.replace("\ufeff", "")).rstrip("\0\x1a")


def _encoding(data: bytes) -> str:
    for mark, name in _MARKS:
        if data.startswith(mark):
            return name
    head = data[:4000]
    if head.count(0) > len(head) / 8:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    if _decodes(data, "utf-8"):
        return "utf-8"
    unusual = b"\n".join(line for line in data.splitlines() if not line.isascii())[:200_000].rsplit(b"\n\n", 1)[0]
    if _decodes(data, "cp1252") and _looks_western(unusual.decode("cp1252")):
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(unusual, cp_isolation=[name for name in _USUAL if _decodes(data, name)] or ["utf_8"]).best()
    if best is None:
        raise InputError("its encoding is not recognised; save it as UTF-8")
    return best.encoding


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeError:
        return False
    return True


def _looks_western(text: str) -> bool:
    """Detectors guess badly on a few accents. Other scripts, misread as Western, give long runs of odd signs."""
    runs = re.findall(r"[^\x00-\x7f]+", text)
    odd = [sign for run in runs for sign in run if sign in "ìðþýøÐÞ" or not (sign.isalpha() or sign in _WESTERN_SIGNS)]
    long_runs = [run for run in runs if sum(sign.isalpha() for sign in run) > 2]
    return not long_runs and all(sign.isalpha() for sign in odd) and not re.search("ø[ií]|[vmdt]ì\\w", text)
