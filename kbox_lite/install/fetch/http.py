"""HTTP downloads that resume, retry, and use a few connections at once."""

import hashlib
import re
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from itertools import count, islice
from pathlib import Path

import httpx

from kbox_lite.errors import DownloadError
from kbox_lite.install.fetch.watcher import Follower
from kbox_lite.install.plan import Input
from kbox_lite.progress import Progress, Report
from kbox_lite.system.processes import in_background

ATTEMPTS = 6  # in a row without a new byte
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 120
CONNECTIONS = 4  # since servers and long routes limit each one
SMALLEST_PIECE_BYTES, _LARGEST_PIECE_BYTES = 1 << 20, 16 << 20
_PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}


class _PassingFault(Exception):
    def __init__(self, cause: str, retry_after: str = "") -> None:
        super().__init__(cause)
        self.wait = int(retry_after) if retry_after.isdecimal() else 0


class _Tally:
    """Reports the bytes of all connections together."""

    def __init__(self, report: Report, done: int, total: int | None) -> None:
        self._report, self._done, self._total, self._lock = report, done, total, threading.Lock()

    def add(self, chunk: bytes) -> bytes:
        with self._lock:
            self._done += len(chunk)
            self._report(self._done, self._total)
        return chunk


def download(source: Input, folder: Path, recheck: bool, progress: Progress, follower: Follower) -> Path:
    """The file, complete. A finished or partial copy from an earlier attempt is used.

    With `recheck`, a finished copy is used only if its checksum or the server vouches for it.
    """
    target = folder / hashlib.sha256(source.location.encode()).hexdigest()[:32]
    if target.exists() and (source.sha256 or not recheck):
        return target
    folder.mkdir(parents=True, exist_ok=True)
    transfer = _Transfer(source, target.with_suffix(".part"), follower)
    # Offsets and checksums refer to the file as published, so no compression on the way.
    headers = {"Accept-Encoding": "identity", "User-Agent": f"kbox-lite/{version('kbox-lite')}"}
    with (
        httpx.Client(headers=headers, follow_redirects=True, timeout=60) as client,
        progress.step(f"Downloading {source.name}") as report,
    ):
        if target.exists() and transfer.is_unchanged(client):
            return target
        target.unlink(missing_ok=True)
        transfer.finish(client, report, progress)
    return transfer.part.replace(target)


class _Transfer:
    def __init__(self, source: Input, part: Path, follower: Follower) -> None:
        self.source, self.part, self._follower = source, part, follower
        self._may_divide = True
        self.validator = part.with_suffix(".validator")

    def is_unchanged(self, client: httpx.Client) -> bool:
        with suppress(httpx.HTTPError, OSError), client.stream("GET", self.source.location) as response:
            return response.is_success and "" != _validator(response) == self.validator.read_text("utf-8")
        return False

    def finish(self, client: httpx.Client, report: Report, progress: Progress) -> None:
        failures, furthest = 0, self._size()
        while True:
            try:
                return self._attempt(client, report)
            except (httpx.UnsupportedProtocol, httpx.InvalidURL, httpx.TooManyRedirects) as error:
                raise self._failed(str(error)) from error
            except (httpx.TransportError, _PassingFault) as fault:
                failures = 1 if self._size() > furthest else failures + 1
                furthest = max(furthest, self._size())
                cause = str(fault) or type(fault).__name__
                if failures >= ATTEMPTS:
                    raise self._failed(f"{cause}, {ATTEMPTS} times over") from fault
                asked = fault.wait if isinstance(fault, _PassingFault) else 0
                wait = min(max(asked, FIRST_WAIT_SECONDS * 2 ** (failures - 1)), LONGEST_WAIT_SECONDS)
                progress.note(f"{self.source.name}: {cause}; trying again in {wait:g} s")
                self._follower.check(after_seconds=wait)

    def _attempt(self, client: httpx.Client, report: Report) -> None:
        headers = self._range(self._size()) if self._size() else {}
        with client.stream("GET", self.source.location, headers=headers) as response:
            self._follower.check()
            done, total = self._extent(response, self._size() if headers else 0)
            if not done:
                self.part.unlink(missing_ok=True)
                self.validator.write_text(_validator(response), "utf-8")
            tally = _Tally(report, done, total)
            with self.part.open("ab") as file:
                self._follower.expect(self.part, total)
                for chunk in self._chunks(client, response, done, total, tally):
                    self._follower.check()
                    done += file.write(chunk)
                    file.flush()
                    if done > (self.source.most_bytes or self.source.bytes or done):
                        file.close()  # Windows deletes no open file
                        self.part.unlink()
                        raise self._failed(
                            f"it has more than the {self.source.most_bytes or self.source.bytes:,} bytes expected"
                        )
        if total is not None and done < total:
            raise _PassingFault(f"the server sent {done:,} of {total:,} bytes")

    def _chunks(
        self, client: httpx.Client, response: httpx.Response, start: int, total: int | None, tally: _Tally
    ) -> Iterator[bytes]:
        """The rest of the file in order, so that what is on disk is always its beginning."""
        size = min(max((total or 0) // 64, SMALLEST_PIECE_BYTES), _LARGEST_PIECE_BYTES)
        takes_ranges = response.status_code == 206 or response.headers.get("Accept-Ranges", "").lower() == "bytes"
        if not (self._may_divide and takes_ranges and self._range(0) and total and total - start > 2 * size):
            yield from map(tally.add, response.iter_raw())
            return
        pieces = (
            in_background(partial(self._piece, client, response.url, at, min(at + size, total), tally))
            for at in range(start + size, total, size)
        )
        ahead, left = deque(islice(pieces, CONNECTIONS - 1)), size
        for chunk in response.iter_raw():
            yield tally.add(chunk[:left])
            if (left := left - len(chunk)) <= 0:
                break
        else:
            return
        response.close()
        for served in count():
            ahead.extend(islice(pieces, 1))
            if not ahead:
                return
            self._may_divide = served >= CONNECTIONS  # a fault in the first round is taken for an objection
            yield ahead.popleft().result()

    def _piece(self, client: httpx.Client, url: httpx.URL, start: int, end: int, tally: _Tally) -> bytes:
        cause, retry_after = "a piece was cut short", ""
        with suppress(httpx.HTTPError), client.stream("GET", url, headers=self._range(start, end)) as response:
            if self._continues(response, start):
                piece = bytearray()
                for chunk in response.iter_raw():
                    self._follower.check()
                    piece += tally.add(chunk)
                    if len(piece) > end - start:
                        break
                if len(piece) >= end - start:
                    return bytes(piece[: end - start])
            else:
                cause, retry_after = f"{_status(response)} for a piece", response.headers.get("Retry-After", "")
        raise _PassingFault(cause, retry_after)

    def _range(self, start: int, end: int | None = None) -> dict[str, str]:
        """Asks for a part only where a changed file would be noticed: by the server, or by our checksum."""
        validator = self.validator.read_text("utf-8") if self.validator.exists() else ""
        if not (validator or self.source.sha256):
            return {}
        return {"Range": f"bytes={start}-{end - 1 if end else ''}"} | ({"If-Range": validator} if validator else {})

    def _continues(self, response: httpx.Response, offset: int) -> re.Match[str] | None:
        """The response's range, if it is of the same file and starts at `offset`."""
        is_same_file = _validator(response) in ("", self.validator.read_text("utf-8"))
        extent = re.fullmatch(rf"bytes {offset}-\d+/(?P<total>\d+|\*)", response.headers.get("Content-Range", ""))
        return extent if response.status_code == 206 and is_same_file else None

    def _extent(self, response: httpx.Response, offset: int) -> tuple[int, int | None]:
        """Where the body starts in the file, and the file's size if the server says."""
        status = _status(response)
        if response.status_code == 200:
            length = response.headers.get("Content-Length", "")
            return 0, int(length) if length.isdecimal() else None
        if response.status_code in _PASSING_STATUSES:
            raise _PassingFault(status, response.headers.get("Retry-After", ""))
        if not offset or response.status_code not in (206, 416):
            raise self._failed(status, "check the address")
        if extent := self._continues(response, offset):
            return offset, None if extent["total"] == "*" else int(extent["total"])
        self.part.unlink()
        raise _PassingFault("the server cannot continue the partial file")

    def _size(self) -> int:
        return self.part.stat().st_size if self.part.exists() else 0

    def _failed(self, cause: str, advice: str = "try again later, which resumes") -> DownloadError:
        return DownloadError(
            f"cannot download {self.source.public_location} ({cause}): {advice}, "
            "or get the file another way and give its path to --from"
        )


def _status(response: httpx.Response) -> str:
    return f"HTTP {response.status_code} {response.reason_phrase}".strip()


def _validator(response: httpx.Response) -> str:
    """If-Range takes a strong ETag or a date (RFC 9110, 13.1.5)."""
    etag: str = response.headers.get("ETag", "")
    validator: str = etag if etag and not etag.startswith("W/") else response.headers.get("Last-Modified", "")
    return validator if validator.isascii() else ""
