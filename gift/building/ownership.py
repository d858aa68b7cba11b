"""gift replaces only what it wrote, so these checks come before anything is written."""

import re
from collections.abc import Callable

import msgspec

from gift.building.card_file import CARD_FILE, read_card
from gift.runtime import storage
from gift.runtime.errors import UsageError
from gift.schemas.reviews import SUBJECT_FILE
from gift.schemas.types import TABLE_FOLDERS
from gift.transforms.engine.notices import NOTICES_FILE
from gift.transforms.engine.store import is_entry
from gift.transforms.shard.card import TITLE
from gift.transforms.shard.publish import is_shard_path

_START_BYTES = 2048


def _starts_with_key(key: str) -> Callable[[bytes], object]:
    return re.compile(rb'\s*\{\s*"%b"\s*:' % key.encode()).match


def _is_manifest(start: bytes) -> bool:
    return bool(re.match(rb'\s*\{\s*"format_version"\s*:\s*\d+,\s*"checksum"', start))


def _is_failure_list(start: bytes) -> bool:
    return bool(re.match(rb'\{"source_uri":"(?:[^"\\]|\\.)*","stage":', start))


def _is_work_entry(first_key: str) -> Callable[[bytes], object]:
    """Format 1's had no header, and began with a MessagePack map."""
    return lambda start: is_entry(start) or start[1:].startswith(msgspec.msgpack.encode(first_key))


# The files that a build replaces under fixed names, and how gift's own begin.
_REPLACED: dict[str, Callable[[bytes], object]] = {
    "manifest.json": _is_manifest,
    "failures.jsonl": _is_failure_list,
    NOTICES_FILE: _is_failure_list,
    SUBJECT_FILE: _starts_with_key("record_id"),
    "report/index.html": lambda start: b"<title>gift report</title>" in start,
    "work/plan.json": lambda start: _starts_with_key("source")(start) and b'"annotation_files"' in start,
    "work/summary": _is_work_entry("out"),
    "work/latest-people": is_entry,
    "work/report": _is_work_entry("checksum"),
}


def check_folders(source: str, out: str) -> None:
    storage.require_reachable(source)
    if f"{source}/".startswith(f"{out}/") and not storage.stat(source):
        raise UsageError(f"The source {source} lies in the output folder {out}. Choose another --out.")
    if storage.is_local(source) and not storage.exists(source) and not any(sign in source for sign in "*?["):
        raise UsageError(f"{source} does not exist. Give a file, a folder, a glob or a manifest.")
    check_output(out)


def check_output(out: str) -> None:
    storage.require_reachable(out)
    if storage.stat(out):
        raise UsageError(f"{out} is a file; --out needs a folder.")
    for name, is_own in _REPLACED.items():
        uri = storage.join(out, name)
        if storage.exists(uri) and not (storage.stat(uri) and _is_blank_or(is_own, uri)):
            raise _not_ours(out, uri)
    card = read_card(out)
    if storage.exists(storage.join(out, "manifest.json")) or TITLE in card:
        return  # Here a card's text is kept, and so is any file beside the shards.
    if card.strip():
        raise _not_ours(out, storage.join(out, CARD_FILE))
    if not storage.exists(storage.join(out, "work", "plan.json")):
        for file in (file for folder in TABLE_FOLDERS for file in storage.walk(storage.join(out, folder))):
            if not is_shard_path(file.path.removeprefix(f"{out}/")):
                raise _not_ours(out, file.path)


def _is_blank_or(is_own: Callable[[bytes], object], uri: str) -> bool:
    """A power cut leaves a file empty or full of zeros, and then it holds nobody's work."""
    start = storage.read_start(uri, _START_BYTES)[0]
    return not start.strip(b"\0") or bool(is_own(start))


def _not_ours(out: str, uri: str) -> UsageError:
    return UsageError(
        f"{out} holds {uri}, which gift did not write and would replace. Move it, or choose another folder."
    )
