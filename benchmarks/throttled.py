"""A loopback file server that is as slow as a publisher's."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@contextmanager
def throttled(path: Path, seconds: float, shared: bool) -> Iterator[str]:
    """The URL of a file that takes `seconds` over one connection. If the limit is `shared`, more do not help."""
    content, link = path.read_bytes(), threading.Lock() if shared else nullcontext()
    step = max(len(content) // int(seconds * 50), 1)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
            start, end = (int(asked[1]), int(asked[2] or len(content) - 1) + 1) if asked else (0, len(content))
            self.send_response(206 if asked else 200)
            headers = {"ETag": '"1"', "Accept-Ranges": "bytes", "Content-Length": end - start}
            if asked:
                headers["Content-Range"] = f"bytes {start}-{end - 1}/{len(content)}"
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            with suppress(ConnectionError):
                for at in range(start, end, step):
                    part = content[at : min(at + step, end)]
                    with link:
                        time.sleep(seconds * len(part) / len(content))
                    self.wfile.write(part)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{path.name}"
        finally:
            server.shutdown()
