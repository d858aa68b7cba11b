"""The same promises on a disk, an S3 server and a GCS emulator; and servers that misbehave."""

import contextlib
import json
import os
import random
import signal
import socket
import subprocess
import sys
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gift.runtime import storage
from gift.runtime.errors import SetupError
from gift.runtime.storage import bucket as object_stores
from gift.runtime.storage import flags
from tests.servers import free_ports

MEGABYTE = 1 << 20


@pytest.fixture(params=["disk", "s3", "gcs"])
def folder(request, tmp_path):
    if request.param == "disk":
        return str(tmp_path / "store")
    return f"{request.getfixturevalue(request.param).root}/{uuid.uuid4().hex}"


def paths(folder):
    return sorted(file.path for file in storage.walk(folder))


def test_a_missing_file_is_file_not_found(folder):
    storage.write(f"{folder}/absent-not", b"x")
    uri = f"{folder}/absent"
    for read in (storage.read, storage.open_file, lambda uri: storage.read_start(uri, 4)):
        with pytest.raises(FileNotFoundError):
            read(uri)
    with pytest.raises(FileNotFoundError):
        storage.move(uri, f"{folder}/elsewhere")
    storage.delete([uri])
    storage.delete_tree(uri)
    assert (storage.exists(uri), storage.stat(uri), storage.stat(folder), paths(uri)) == (False, None, None, [])
    assert paths(folder) == [f"{folder}/absent-not"]


def test_an_empty_file_is_a_file(folder):
    storage.write(uri := f"{folder}/empty", b"")
    assert (storage.read(uri), storage.read_start(uri, 4), storage.stat(uri).size_in_bytes) == (b"", (b"", 0), 0)
    assert paths(folder) == [uri]


def test_odd_names_are_taken_literally(folder):
    names = ["a b.mp4", "a*.mp4", "a?.mp4", "[a].mp4", "a.mp4", "a#1", "50%20.mp4", "a+b&c=d", "видео/語.mp4", "a.gz"]
    for name in names:
        storage.write(f"{folder}/{name}", name.encode())
    assert paths(folder) == sorted(f"{folder}/{name}" for name in names)
    for left, name in enumerate(names):
        storage.move(f"{folder}/{name}", moved := f"{folder}/moved/{name}")
        with storage.local_copy(moved) as copy:
            assert copy.read_bytes() == storage.read(moved) == name.encode()
        storage.delete([moved])
        assert len(paths(folder)) == len(names) - left - 1


def test_a_listing_and_stat_agree_and_see_every_change(folder):
    for data in (b"one", b"longer"):
        storage.write(uri := f"{folder}/a/b", data)
        (listed,), alone = storage.walk(folder), storage.stat(uri)
        assert listed[:2] == alone[:2] == (uri, len(data)) and storage.read_start(uri, 2) == (data[:2], len(data))
        assert listed.last_updated_in_seconds == pytest.approx(alone.last_updated_in_seconds, abs=1)


def test_a_move_can_be_repeated_and_a_tree_spares_its_neighbours(folder):
    for name in ("a/1", "ab/1"):
        storage.write(f"{folder}/{name}", b"x")
    for _ in range(2):
        storage.move(f"{folder}/a/1", f"{folder}/a/2")
    assert paths(folder) == [f"{folder}/a/2", f"{folder}/ab/1"]
    storage.delete_tree(f"{folder}/a")
    assert paths(folder) == [f"{folder}/ab/1"]


def test_parquet_is_read_in_place(folder, tmp_path):
    rows = [random.Random(number).randbytes(MEGABYTE) for number in range(10)]
    pq.write_table(pa.table({"data": rows}), path := tmp_path / "table.parquet", row_group_size=1)
    storage.upload(path, uri := f"{folder}/table.parquet")
    with storage.open_file(uri) as file:
        assert pq.ParquetFile(file).read_row_group(7)["data"].to_pylist() == [rows[7]]
    with storage.local_copy(uri) as copy:
        assert copy.read_bytes() == path.read_bytes()


def test_an_interrupted_write_to_disk_keeps_the_old_file(tmp_path, monkeypatch):
    def interrupted(source, target, _):
        target.write(source.read(2))
        raise KeyboardInterrupt

    storage.write(uri := str(tmp_path / "a"), b"old")
    monkeypatch.setattr("shutil.copyfileobj", interrupted)
    with pytest.raises(KeyboardInterrupt):
        storage.write(uri, b"newer")
    assert paths(str(tmp_path)) == [uri] and storage.read(uri) == b"old"


@contextlib.contextmanager
def relay(port, server, on_upload=lambda count: None):
    """Passes connections on to the server, and reports how much has been sent to it so far."""
    sent = [0]

    def pipe(source, target, is_upload):
        with source, target, contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                target.sendall(data)
                if is_upload:
                    sent[0] += len(data)
                    on_upload(sent[0])
            target.shutdown(socket.SHUT_WR)

    def accept():
        with contextlib.suppress(OSError):
            while client := listener.accept()[0]:
                upstream = socket.create_connection(("127.0.0.1", urlsplit(server.url).port))
                for ends in ((client, upstream, True), (upstream.dup(), client.dup(), False)):
                    threading.Thread(target=pipe, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", port)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield
        listener.shutdown(socket.SHUT_RDWR)


def test_an_interrupted_upload_leaves_nothing(bucket, tmp_path):
    """The file is large enough to go up in parts, and Ctrl-C comes once the first is in."""
    with open(path := tmp_path / "large", "wb") as file:
        file.truncate(110 * MEGABYTE)
    (port,), folder, interrupted = free_ports(1), f"{bucket.root}/interrupted", threading.Event()

    def interrupt(sent):
        if sent > 60 * MEGABYTE and not interrupted.is_set():
            interrupted.set()
            writer.send_signal(signal.SIGINT)
            writer.wait()

    code = f"import pathlib; from gift.runtime import storage; storage.upload(pathlib.Path('{path}'), '{folder}/large')"
    code = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler); {code}"
    with relay(port, bucket, interrupt):
        environment = os.environ | {bucket.endpoint_variable: f"http://127.0.0.1:{port}"}
        writer = subprocess.Popen([sys.executable, "-c", code], env=environment, stderr=subprocess.PIPE)
        assert b"KeyboardInterrupt" in writer.communicate()[1]
    assert paths(folder) == []


def test_an_outage_is_waited_out(bucket, monkeypatch):
    """The address refuses connections until a relay to the server opens on it."""
    (port,), done = free_ports(1), threading.Event()
    monkeypatch.setenv(bucket.endpoint_variable, f"http://127.0.0.1:{port}")

    def come_back():
        time.sleep(3)
        with relay(port, bucket):
            done.wait()

    threading.Thread(target=come_back, daemon=True).start()
    storage.write(uri := f"{bucket.root}/outage", b"kept")
    assert storage.read(uri) == b"kept"
    done.set()


def test_a_mistyped_bucket_is_named(bucket):
    storage.require_reachable(f"{bucket.root}/not-there-yet")
    with pytest.raises(SetupError, match="no bucket named gift-typo"):
        storage.require_reachable(f"{bucket.root}-typo/out")


@contextlib.contextmanager
def scripted(bucket, monkeypatch, answer):
    """Puts a server in the bucket's place that gives `answer(query)`: a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answer({name: values[0] for name, values in parse_qs(urlsplit(self.path).query).items()})
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv(bucket.endpoint_variable, f"http://127.0.0.1:{server.server_port}")
        try:
            yield
        finally:
            server.shutdown()


def listing(bucket, names, token):
    when = "2024-01-01T00:00:00.000Z"
    if bucket.root.startswith("gs"):
        items = [{"name": name, "size": "1", "updated": when} for name in names]
        return json.dumps({"items": items} | ({"nextPageToken": token} if token else {}))
    items = [f"<Contents><Key>{n}</Key><Size>1</Size><LastModified>{when}</LastModified></Contents>" for n in names]
    following = f"<NextContinuationToken>{token}</NextContinuationToken>" if token else ""
    return f"<ListBucketResult>{''.join(items)}{following}</ListBucketResult>"


def test_a_listing_comes_a_page_at_a_time_in_any_order_and_through_an_error(bucket, monkeypatch):
    pages = {None: (["in/d", "in/", "in/b"], "2"), "2": ([], "3"), "3": (["in/e", "in/a", "in/c"], None)}
    asked = []

    def answer(query):
        asked.append(token := query.get("continuation-token") or query.get("pageToken"))
        return (503, "") if asked == [None, "2"] else (200, listing(bucket, *pages[token]))

    with scripted(bucket, monkeypatch, answer):
        files = storage.walk(f"{bucket.root}/in")
        assert next(files).path == f"{bucket.root}/in/d" and asked == [None]
        assert [file.path[-1] for file in files] == ["b", "e", "a", "c"] and asked == [None, "2", "2", "3"]


def test_a_real_listing_pages_through_over_a_thousand_objects(s3):
    names = [f"many/{number:04d}" for number in range(1050)]
    for name in names:
        s3.client.put_object(Bucket="gift", Key=name, Body=b"x")
    assert paths("s3://gift/many") == [f"s3://gift/{name}" for name in names]


@pytest.mark.parametrize("status", [401, 403])
def test_a_refusal_stops_the_run_without_a_retry(bucket, monkeypatch, status):
    asked = []
    with (
        scripted(bucket, monkeypatch, lambda query: asked.append(query) or (status, "")),
        pytest.raises(SetupError, match=f"Could not reach {bucket.root}/a: .*credentials"),
    ):
        storage.read(f"{bucket.root}/a")
    assert len(asked) == 1


def test_an_outage_is_not_a_refusal_whatever_its_words_and_ends_in_a_clear_error(s3, monkeypatch):
    replies = [(200, "data"), (500, "<Error><Code>InternalError</Code><Message>403 credentials</Message></Error>")]
    with scripted(s3, monkeypatch, lambda _: replies.pop()):
        assert storage.read("s3://gift/a") == b"data"
    monkeypatch.setattr(object_stores, "OUTAGE_SECONDS", 0)
    with pytest.raises(SetupError, match="Could not reach s3://gift/a: EndpointConnectionError"):
        storage.read("s3://gift/a")


def test_beams_flags_take_precedence_over_the_environment(s3, monkeypatch):
    monkeypatch.setattr(flags, "_current", flags.S3Flags())
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_ports(1)[0]}")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    given = ["--parallelism=2", "--s3_endpoint_url", s3.url, "--s3_access_key_id=test", "--s3_region_name=us-east-1"]
    storage.configure([*given, "--s3_secret_access_key=test", "--s3_verify=false", "--s3_disable_ssl"])
    storage.configure([])
    storage.write("s3://gift/flagged", b"x")
    assert s3.client.get_object(Bucket="gift", Key="flagged")["Body"].read() == b"x"
    storage.configure([*given, "--s3_secret_access_key=not-the-key"])
    with pytest.raises(SetupError, match="PermissionError") as refusal:
        storage.read("s3://gift/flagged")
    assert "not-the-key" not in str(refusal.value)


def test_another_scheme_is_refused():
    with pytest.raises(SetupError, match="Cannot open ftp://127.0.0.1/a: gift reads"):
        storage.read("ftp://127.0.0.1/a")


def test_local_files_need_no_client(tmp_path):
    code = f"import sys; from gift.runtime import storage; storage.write('{tmp_path}/a', b''); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"fsspec", "botocore", "aiohttp", "apache_beam"} & set(loaded)
