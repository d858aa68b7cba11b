"""The review server: loopback only, a fixed set of routes, and no path from a request ever reaches the disk."""

import getpass
import re
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlsplit

import msgspec

from gift.review.applying import Applying
from gift.review.deciding import Conflict
from gift.review.routes import MEDIA_ROUTE, Routes
from gift.runtime import storage
from gift.runtime.errors import GiftError, SetupError, UsageError
from gift.schemas.dataset import Dataset

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_STATIC = {f"/{path.name}": path for path in Path(__file__).with_name("static").iterdir() if path.suffix in _TYPES}
_STATIC["/"] = _STATIC.pop("/index.html")
_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
_LARGEST_BODY = 200_000


class ReviewServer(ThreadingHTTPServer):
    def __init__(self, folder: str, port: int, reviewer: str | None = None) -> None:
        if "://" in folder:
            raise UsageError("Review needs a local folder. Copy the dataset down, and its two logs back afterwards.")
        self._folder, self._reviewer = Path(storage.absolute(folder)), reviewer or getpass.getuser()
        self._routes = Routes(self._folder, self._reviewer)
        self._version = self._manifest_version()
        self.applying = Applying(str(self._folder))
        self.lock = threading.RLock()
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise SetupError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from error
        self.url = f"http://127.0.0.1:{self.server_port}"

    @property
    def dataset(self) -> Dataset:
        return self.routes().dataset

    def routes(self) -> Routes:
        """Of the dataset as it is now: a build may have replaced it."""
        with self.lock:
            if (version := self._manifest_version()) != self._version:
                self._routes, self._version = Routes(self._folder, self._reviewer), version
            return self._routes

    def _manifest_version(self) -> int:
        return (self._folder / "manifest.json").stat().st_mtime_ns


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer

    def do_GET(self) -> None:
        self._answer(self._get)

    def do_POST(self) -> None:
        self._answer(self._post)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def _answer(self, handle: Callable[[SplitResult], None]) -> None:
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
        except Conflict as error:
            self._json({"error": str(error)}, HTTPStatus.CONFLICT)
        except LookupError:
            self._json({"error": "There is no such thing here."}, HTTPStatus.NOT_FOUND)
        except GiftError as error:
            self._json({"error": str(error)}, HTTPStatus.INTERNAL_SERVER_ERROR)
        except ConnectionError:  # Browsers drop a video request as soon as they have enough.
            pass

    def _get(self, url: SplitResult) -> None:
        server, query = self.server, dict(parse_qsl(url.query))
        if path := _STATIC.get(url.path):
            self._send(path.read_bytes(), f"{_TYPES[path.suffix]}; charset=utf-8")
        elif url.path == "/api/apply":
            self._json(server.applying.state())
        elif route := MEDIA_ROUTE.fullmatch(url.path):
            self._send_ranged(*server.routes().file(route, query))
        else:
            with server.lock:
                reply = server.routes().get(url.path, query)
            self._json(reply)

    def _post(self, url: SplitResult) -> None:
        length, server = int(self.headers.get("Content-Length") or 0), self.server
        if self.headers.get_content_type() != "application/json" or not 0 <= length <= _LARGEST_BODY:
            raise ValueError(f"Send JSON of at most {_LARGEST_BODY} bytes.")
        body = self.rfile.read(length)
        with server.lock:
            if url.path == "/api/apply":
                server.applying.start()
                reply = server.applying.state()
            else:
                reply = server.routes().post(url.path, body)
        self._json(reply)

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
