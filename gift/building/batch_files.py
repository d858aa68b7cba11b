"""DIR/batch: the requests that wait for a model, in OpenAI's Batch format, and the replies that users bring back."""

import functools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, BinaryIO

import msgspec

from gift.runtime import storage
from gift.runtime.completions import Body, ChatResponse, Completion
from gift.runtime.errors import UsageError
from gift.transforms.engine.store import Store, source_folder
from gift.transforms.routes import files
from gift.transforms.routes.route import KEY_LENGTH, reply_name

FOLDER = "batch"
_ID = rf"[0-9a-f]+-[0-9a-f]{{{KEY_LENGTH}}}"
_REQUEST_FILE = re.compile(r"requests(?:-\d+)?\.jsonl")
_REQUEST_START = re.compile(rf'\{{"custom_id":"({_ID})","method":"POST"'.encode())
_MOST_LINES, _MOST_BYTES = 50_000, 190_000_000  # What OpenAI takes in one file.
_START_BYTES = 200


class _Response(msgspec.Struct):
    status_code: int = 200
    body: Any = None


class _ReplyLine(msgspec.Struct):
    custom_id: str
    response: _Response | None = None
    error: Any = None


def read_replies(out: str, store: Store) -> tuple[Counter[str], list[str]]:
    """Keeps each new reply, and clears the way for this run's requests. Gives the counts, and notices of bad lines."""
    reader = _ReplyReader(store, [name for uri in _request_files(out) for name in storage.with_stream(uri, _ids_in)])
    for uri in _files(out):
        if not _is_request_file(uri):
            storage.with_stream(uri, functools.partial(reader.read, uri))
    store.delete_named(files.FOLDER, _ID)
    return reader.counts(), reader.notices()


def write_requests(out: str, store: Store) -> int:
    """Those that this run left waiting replace the earlier ones. Gives their number."""
    stale, count = set(_request_files(out)), 0
    for number, lines in enumerate(_in_files(_waiting_lines(store)), 1):
        uri = storage.join(out, FOLDER, "requests.jsonl" if number == 1 else f"requests-{number}.jsonl")
        storage.write(uri, b"".join(lines))
        stale.discard(uri)
        count += len(lines)
    storage.delete(sorted(stale))
    store.delete_named(files.FOLDER, _ID)
    return count


def forget_requests(out: str, store: Store, source_id: str) -> None:
    store.delete_named(files.FOLDER, rf"{source_id}-[0-9a-f]+")
    for uri in filter(_is_own, filter(_is_request_file, _files(out))):
        lines = storage.read(uri).splitlines(keepends=True)
        storage.write(uri, b"".join(line for line in lines if source_id.encode() not in line[:_START_BYTES]))


class _ReplyReader:
    def __init__(self, store: Store, asked: list[str]) -> None:
        self._store, self._places = store, {name: at for at, name in enumerate(asked)}
        self._counts: Counter[str] = Counter()
        self._answered: set[str] = set()
        self._failed: dict[str, str] = {}
        self._first_unreadable = ""

    def read(self, uri: str, stream: BinaryIO) -> None:
        furthest = -1
        for number, line in enumerate(stream, 1):
            if not line.strip():
                continue
            try:
                reply = msgspec.json.decode(line.decode("utf-8-sig"), type=_ReplyLine)
            except (msgspec.DecodeError, UnicodeError) as error:
                self._counts["unreadable"] += 1
                self._first_unreadable = self._first_unreadable or f"{uri}, line {number}: {error}"
                continue
            if self._take(reply, f"{uri}, line {number}") and reply.custom_id in self._places:
                self._counts["out of order"] += self._places[reply.custom_id] < furthest
                furthest = max(furthest, self._places[reply.custom_id])

    def counts(self) -> Counter[str]:
        unanswered = {name for name in self._places if not self._is_kept(name)}
        failed = unanswered & set(self._failed)
        return +(self._counts + Counter(failed=len(failed), missing=len(unanswered - failed)))

    def notices(self) -> list[str]:
        failures = [why for name, why in self._failed.items() if name in self._places and not self._is_kept(name)]
        notices = [f"A request failed, and is asked again: {why}" for why in failures[:1]]
        if self._first_unreadable:
            notices.append(f"A reply could not be read: {self._first_unreadable}")
        return notices

    def _take(self, reply: _ReplyLine, where: str) -> bool:
        """Whether it was new. A file that an earlier run read may stay where it is."""
        name = reply.custom_id
        if not (re.fullmatch(_ID, name) and (name in self._places or self._has_source(name))):
            self._counts["unknown"] += 1
        elif name in self._answered:
            self._counts["repeated"] += 1
        elif self._is_kept(name):
            return False
        elif (completion := _completion_of(reply)).lasts:
            self._store.put(reply_name(*name.split("-")), completion)
            self._answered.add(name)
            self._counts["read"] += 1
            self._counts["tokens"] += completion.tokens or 0
            return True
        else:
            self._failed[name] = f"{where}: {completion.fault}"
        return False

    def _is_kept(self, name: str) -> bool:
        return name in self._answered or bool(self._store.entry(reply_name(*name.split("-"))))

    def _has_source(self, name: str) -> bool:
        """A reply to a request of earlier settings was paid for too."""
        return any(storage.walk(self._store.uri(source_folder(name.partition("-")[0]))))


def _completion_of(reply: _ReplyLine) -> Completion:
    response = reply.response or _Response()
    if reply.error or response.status_code != 200:
        return Completion("", 0, str(reply.error or response.body)[:_START_BYTES])
    try:
        return msgspec.convert(response.body, ChatResponse).completion()
    except msgspec.ValidationError as error:
        return Completion("", 0, f"`response.body` is no chat completion ({error})")


def _files(out: str) -> list[str]:
    paths = (file.path for file in storage.walk(storage.join(out, FOLDER)))
    return sorted(path for path in paths if not path.rpartition("/")[2].startswith("."))


def _is_request_file(uri: str) -> bool:
    return bool(_REQUEST_FILE.fullmatch(uri.rpartition("/")[2]))


def _is_own(uri: str) -> bool:
    start = storage.read_start(uri, _START_BYTES)[0]
    return not start or bool(_REQUEST_START.match(start))


def _request_files(out: str) -> list[str]:
    uris = sorted(filter(_is_request_file, _files(out)), key=lambda uri: (len(uri), uri))
    if foreign := [uri for uri in uris if not _is_own(uri)]:
        raise UsageError(f"gift did not write {foreign[0]}, and would replace it. If it holds replies, rename it.")
    return uris


def _ids_in(stream: BinaryIO) -> list[str]:
    return [match[1].decode() for line in stream if (match := _REQUEST_START.match(line))]


def _waiting_lines(store: Store) -> Iterator[bytes]:
    names = (file.path.rpartition("/")[2] for file in storage.walk(store.uri(files.FOLDER)))
    for name in sorted(name for name in names if re.fullmatch(_ID, name)):
        body = store.get(f"{files.FOLDER}/{name}", Body)
        line = {"custom_id": name, "method": "POST", "url": "/v1/chat/completions", "body": body}
        yield msgspec.json.encode(line) + b"\n"


def _in_files(lines: Iterator[bytes]) -> Iterator[list[bytes]]:
    held: list[bytes] = []
    size = 0
    for line in lines:
        if len(held) == _MOST_LINES or (held and size + len(line) > _MOST_BYTES):
            yield held
            held, size = [], 0
        held.append(line)
        size += len(line)
    if held:
        yield held
