"""A stand-in for a chat endpoint, on loopback."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completed(content, tokens=700, **choice):
    text = content if isinstance(content, str) else json.dumps(content)
    return {"choices": [{"message": {"content": text}, **choice}], "usage": {"total_tokens": tokens}}


class _Handler(BaseHTTPRequestHandler):
    """Answers with the server's `script` of (status, headers, body), and then with its `reply` to the request."""

    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(request)
            server.times.append(time.monotonic())
            server.keys.append(self.headers["Authorization"])
            server.active += 1
            server.most = max(server.most, server.active)
        server.together.wait()
        with server.lock:
            server.active -= 1
        status, headers, body = server.script.pop(0) if server.script else (200, {}, completed(server.reply(request)))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        with contextlib.suppress(OSError):
            for _ in range(headers.get("Drips", 0)):
                self.wfile.write(b" ")
                time.sleep(0.1)
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def chat_server(reply):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        vars(server).update(reply=reply, requests=[], times=[], keys=[], script=[], active=0, most=0)
        server.lock, server.together = threading.Lock(), threading.Barrier(1)
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
