"""The review server: loopback only, a fixed set of routes, and no path from a request ever reaches the disk."""

import functools
import re
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, urlsplit

import msgspec

from gift.clip_video import playable
from gift.review.catalogue import Catalogue
from gift.review.ledger import Ledger
from gift.review.standing import Standing
from gift.runtime import storage
from gift.runtime.errors import GiftError, SetupError, UsageError
from gift.schemas.dataset import Dataset
from gift.schemas.ids import source_of
from gift.transforms.decisions.placing import own_text

_STATIC = {
    "/": ("index.html", "text/html"),
    "/review.css": ("review.css", "text/css"),
    "/review.js": ("review.js", "text/javascript"),
    "/timeline.js": ("timeline.js", "text/javascript"),
}
_CLIP_COLUMNS = ["clip_id", "source_uri", "media", "start", "end", "frame_times", "words", "evidence", "tracks"]
_CLIP_COLUMNS += ["people", "shots"]
_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
_LARGEST_BODY = 200_000
Text = Annotated[str, msgspec.Meta(pattern=r"\S")]


class _Submitted(msgspec.Struct, forbid_unknown_fields=True):
    record_id: str
    verdict: Literal["accepted", "rejected", "edited", "cleared"]
    instruction: Text | None = None
    response: Text | None = None
    sampled: bool = False


class ReviewServer(ThreadingHTTPServer):
    def __init__(self, folder: str, port: int) -> None:
        if "://" in folder:
            raise UsageError("Review needs a local folder. Copy the dataset down, and reviews.jsonl back afterwards.")
        self.dataset = Dataset(folder)
        self.catalogue = Catalogue(self.dataset)
        self.ledger = Ledger(Path(storage.absolute(folder)), Standing(self.dataset).homes)
        self.lock = threading.Lock()
        self.media = functools.lru_cache(8)(self._media)
        self.frames = functools.lru_cache(8)(lambda clip_id: self.dataset.clip_row(clip_id, ["frames"])["frames"])
        self.dataset.clip_row(
            next(self.dataset.rows(self.dataset.shards("clips"), ["clip_id"]))["clip_id"], ["clip_id"]
        )
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise SetupError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from error
        self.url = f"http://127.0.0.1:{self.server_port}"

    def _media(self, clip_id: str) -> tuple[bytes, str]:
        row = self.dataset.clip_row(clip_id, ["preview", "audio"])
        return (
            (playable(row["preview"], row["audio"]), "video/mp4")
            if row["preview"]
            else (row["audio"] or b"", "audio/flac")
        )


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer

    def do_GET(self) -> None:
        self._answer(self._get)

    def do_POST(self) -> None:
        self._answer(self._post)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def _answer(self, handle: Any) -> None:
        host = self.headers.get("Host", "")
        # A page elsewhere can point its own name at loopback, so the name has to be ours too.
        ours = (
            re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", host)
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        )
        try:
            if ours:
                handle(urlsplit(self.path))
            else:
                self._json({"error": "Requests from another origin are refused."}, HTTPStatus.FORBIDDEN)
        except (ValueError, msgspec.MsgspecError) as error:
            self._json({"error": str(error)}, HTTPStatus.BAD_REQUEST)
        except LookupError:
            self._json({"error": "There is no such thing here."}, HTTPStatus.NOT_FOUND)
        except GiftError as error:
            self._json({"error": str(error)}, HTTPStatus.INTERNAL_SERVER_ERROR)
        except ConnectionError:  # Browsers drop a video request as soon as they have enough.
            pass

    def _get(self, url: Any) -> None:
        server, query = self.server, dict(parse_qsl(url.query))
        if url.path in _STATIC:
            name, kind = _STATIC[url.path]
            self._send((Path(__file__).with_name("static") / name).read_bytes(), f"{kind}; charset=utf-8")
        elif url.path == "/api/records":
            page = server.catalogue.page(query, server.ledger.decisions)
            self._json(page | {"facets": server.catalogue.facets, "estimate": server.ledger.true_share()})
        elif match := re.fullmatch(r"/api/records/(\w+)(/media|/frames/\d+)?", url.path):
            record = server.catalogue.record(match[1])
            if match[2] is None:
                clip = server.dataset.clip_row(record["clip_id"], _CLIP_COLUMNS)
                decision = server.ledger.decisions.get(match[1])
                self._json({"record": record, "clip": clip, "decision": decision and own_text(decision)})
            elif match[2] == "/media":
                self._send_ranged(*server.media(record["clip_id"]))
            else:
                self._send(server.frames(record["clip_id"])[int(match[2].rpartition("/")[2])], "image/jpeg")
        else:
            raise LookupError

    def _post(self, url: Any) -> None:
        length, server = int(self.headers.get("Content-Length") or 0), self.server
        if self.headers.get_content_type() != "application/json" or not 0 <= length <= _LARGEST_BODY:
            raise ValueError(f"Send JSON of at most {_LARGEST_BODY} bytes.")
        body = self.rfile.read(length)
        with server.lock:
            if url.path == "/api/undo":
                record_id = server.ledger.undo()
            elif url.path == "/api/decisions":
                submitted = msgspec.json.decode(body, type=_Submitted)
                record_id, record = submitted.record_id, server.catalogue.record(submitted.record_id)
                if (submitted.verdict == "edited") != bool(submitted.instruction or submitted.response):
                    raise ValueError("An edit, and only an edit, carries new text.")
                source_id = source_of(record["clip_id"])
                subject = server.catalogue.source(source_id).subject(record_id)
                server.ledger.decide(source_id=source_id, subject=subject, **msgspec.structs.asdict(submitted))
            else:
                raise LookupError
        self._json({"record_id": record_id, "estimate": server.ledger.true_share()})

    def _json(self, value: object, status: HTTPStatus = HTTPStatus.OK) -> None:
        self._send(msgspec.json.encode(value), "application/json", status)

    def _send_ranged(self, data: bytes, kind: str) -> None:
        """A browser can seek only where the server gives ranges."""
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if not asked or int(asked[1]) >= len(data):
            self._send(data, kind, headers={"Accept-Ranges": "bytes"})
            return
        first, last = int(asked[1]), min(int(asked[2] or len(data)), len(data) - 1)
        headers = {"Accept-Ranges": "bytes", "Content-Range": f"bytes {first}-{last}/{len(data)}"}
        self._send(data[first : last + 1], kind, HTTPStatus.PARTIAL_CONTENT, headers)

    def _send(
        self, data: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK, headers: dict[str, str] | None = None
    ) -> None:
        self.send_response(status)
        fixed = {"Content-Type": kind, "Content-Length": str(len(data)), "Content-Security-Policy": _POLICY}
        fixed |= {"X-Content-Type-Options": "nosniff", "Cross-Origin-Resource-Policy": "same-origin"}
        for name, value in (fixed | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
