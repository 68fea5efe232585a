"""HTTP downloads that resume, retry and are checked."""

import hashlib
import re
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import httpx

from kbox_lite.errors import DownloadError
from kbox_lite.install.plan import Input
from kbox_lite.progress import Progress, Report

ATTEMPTS = 6  # in a row without a new byte
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 120
_PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504}


class _PassingFault(Exception):
    def __init__(self, cause: str, retry_after: str = "") -> None:
        super().__init__(cause)
        self.wait = int(retry_after) if retry_after.isdecimal() else 0


def download(source: Input, folder: Path, recheck: bool, progress: Progress) -> Path:
    """The file, complete. A finished or partial copy from an earlier attempt is used.

    With `recheck`, a finished copy is used only if its checksum or the server vouches for it.
    """
    target = folder / hashlib.sha256(source.location.encode()).hexdigest()[:32]
    if target.exists() and (source.sha256 or not recheck):
        return target
    folder.mkdir(parents=True, exist_ok=True)
    transfer = _Transfer(source, target.with_suffix(".part"))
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
    def __init__(self, source: Input, part: Path) -> None:
        self.source, self.part = source, part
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
                time.sleep(wait)

    def _attempt(self, client: httpx.Client, report: Report) -> None:
        headers = self._resume_headers()
        with client.stream("GET", self.source.location, headers=headers) as response:
            done, total = self._extent(response, self._size() if headers else 0)
            with self.part.open("ab" if done else "wb") as file:
                if not done:
                    self.validator.write_text(_validator(response), "utf-8")
                for chunk in response.iter_raw():
                    done += file.write(chunk)
                    report(done, total)
                    if done > (self.source.most_bytes or self.source.bytes or done):
                        self.part.unlink()
                        raise self._failed(
                            f"it has more than the {self.source.most_bytes or self.source.bytes:,} bytes expected"
                        )
        if total is not None and done < total:
            raise _PassingFault(f"the server sent {done:,} of {total:,} bytes")

    def _resume_headers(self) -> dict[str, str]:
        """Resumes only where a changed file would be noticed: by the server, or by our checksum."""
        validator = self.validator.read_text("utf-8") if self.validator.exists() else ""
        if not self._size() or not (validator or self.source.sha256):
            return {}
        return {"Range": f"bytes={self._size()}-"} | ({"If-Range": validator} if validator else {})

    def _extent(self, response: httpx.Response, offset: int) -> tuple[int, int | None]:
        """Where the body starts in the file, and the file's size if the server says."""
        status = f"HTTP {response.status_code} {response.reason_phrase}".strip()
        if response.status_code == 200:
            length = response.headers.get("Content-Length", "")
            return 0, int(length) if length.isdecimal() else None
        if response.status_code in _PASSING_STATUSES:
            raise _PassingFault(status, response.headers.get("Retry-After", ""))
        if not offset or response.status_code not in (206, 416):
            raise self._failed(status)
        extent = re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", response.headers.get("Content-Range", ""))
        same_file = _validator(response) in ("", self.validator.read_text("utf-8"))
        if response.status_code == 206 and extent and int(extent[1]) == offset and same_file:
            return offset, None if extent[2] == "*" else int(extent[2])
        self.part.unlink()
        raise _PassingFault("the server cannot continue the partial file")

    def _size(self) -> int:
        return self.part.stat().st_size if self.part.exists() else 0

    def _failed(self, cause: str) -> DownloadError:
        return DownloadError(
            f"cannot download {self.source.public_location} ({cause}): try again later, which resumes, "
            "or get the files another way and use --from"
        )


def _validator(response: httpx.Response) -> str:
    """If-Range takes a strong ETag or a date (RFC 9110, 13.1.5)."""
    etag: str = response.headers.get("ETag", "")
    validator: str = etag if etag and not etag.startswith("W/") else response.headers.get("Last-Modified", "")
    return validator if validator.isascii() else ""
