"""Sample data and a loopback file server."""

import ctypes
import hashlib
import io
import os
import re
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from kbox_lite.rdf.terms import PREFIXES

ROOT = Path(__file__).parent.parent
DBR, DBO, YAGO = PREFIXES["dbr"], PREFIXES["dbo"], PREFIXES["yago"]
EX = "http://example.org/"
# Dies by SIGKILL just before its Nth change to the file system, and exits with 0 if there are fewer.
KILLED_AT = """
import os, signal, sys
from kbox_lite.cli import main
left = int(sys.argv.pop(1))
def count(event, arguments):
    global left
    changes = event in ("os.rename", "os.rmdir", "shutil.rmtree") or event == "open" and str(arguments[0]).endswith(
        ("retired", "manifest.json")) and arguments[2] & os.O_CREAT
    if changes and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
main()
"""


def turtle(text):
    return "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in (PREFIXES | {"": EX}).items()) + text


def ntriples(count, start=0):
    return "".join(f'<{EX}s{n}> <{EX}p> "value {n}" .\n' for n in range(start, start + count)).encode()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def triples(box, name):
    with box.open(name) as graph:
        return {tuple(term.value for term in row) for row in graph.query("SELECT ?s ?p ?o { ?s ?p ?o }")}


def snapshot(box):
    """Everything that an install may not leave changed when it fails."""
    root = box.home.root
    return {path: path.stat().st_mtime_ns for part in ("datasets", "staging") for path in (root / part).rglob("*")}


def as_an_ordinary_user():
    """For `preexec_fn`: root may write anywhere."""
    if os.geteuid() == 0:
        ctypes.CDLL(None).prctl(24, 1, 0, 0, 0)  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE


@contextmanager
def read_only(folder):
    paths = [folder, *folder.rglob("*")]
    for path in paths:
        path.chmod(path.stat().st_mode & ~0o222)
    try:
        yield
    finally:
        for path in paths:
            path.chmod(path.stat().st_mode | 0o200)


class FileServer(ThreadingHTTPServer):
    """Serves `files` with ETags and ranges. Each of `faults` spoils one request: a status, or a function of the
    body that gives what is sent, whole or in parts, before the connection drops."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.faults, self.requests = {}, [], []
        self.media_type, self.last_path = "application/octet-stream", ""
        self.honours_ranges = self.sends_etags = True

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients are killed on purpose."""

    def url(self, name):
        return f"http://127.0.0.1:{self.server_port}/{name}"

    def serve(self, name, content):
        self.files[name] = content
        return self.url(name)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        server, name = self.server, self.path[1:].partition("?")[0]
        server.requests.append((name, self.headers.get("Range")))
        server.last_path = self.path
        fault = server.faults.pop(0) if server.faults else None
        body = server.files.get(name)
        if isinstance(fault, int) or body is None:
            return self._answer(fault or 404, {"Retry-After": "0"})
        if isinstance(body, str):
            return self._answer(302, {"Location": body})
        etag = f'"{hashlib.sha256(body).hexdigest()[:12]}"'
        headers = ({"ETag": etag} if server.sends_etags else {}) | {"Accept-Ranges": "bytes"}
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if not (asked and server.honours_ranges and self.headers.get("If-Range", etag) == etag):
            return self._answer(200, headers, body, fault)
        start, end = int(asked[1]), int(asked[2] or len(body) - 1)
        if start >= len(body):
            return self._answer(416, headers)
        headers["Content-Range"] = f"bytes {start}-{end}/{len(body)}"
        return self._answer(206, headers, body[start : end + 1], fault)

    def _answer(self, status, headers, body=b"", cut=None):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body), "Content-Type": self.server.media_type}).items():
            self.send_header(name, value)
        self.end_headers()
        sent = cut(body) if cut else body
        self.wfile.writelines([sent] if isinstance(sent, bytes) else sent)
