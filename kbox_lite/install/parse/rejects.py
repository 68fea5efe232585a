"""The account of an install's dirty lines."""

from pathlib import Path

import msgspec

from kbox_lite.errors import InputError
from kbox_lite.storage.manifest import Counts

_HOPELESS = 10_000  # bad lines after which a file that is mostly bad so far is given up


class Faults:
    """Counts the lines that were mended, and keeps the others in the rejects file. Strict, it stops at one."""

    def __init__(self, rejects: Path, counts: Counts, strict: bool) -> None:
        self.rejects, self.counts, self.strict = rejects, counts, strict

    def of(self, file: str, expected: str) -> "FileFaults":
        return FileFaults(self, file, expected)


class FileFaults:
    """One file's share. Its reader adds to `good`, and calls `check` at the end."""

    def __init__(self, faults: Faults, file: str, expected: str) -> None:
        self._faults, self._file, self._expected = faults, file, expected
        self.good = self._bad = 0
        self._first = ""

    def repair(self, lines: int) -> None:
        self._faults.counts.repaired_lines += lines

    def reject(self, line: int, reason: str, text: bytes) -> None:
        self.set_aside(line, reason, text)
        if self._bad > _HOPELESS:
            self.check()

    def set_aside(self, line: int | None, reason: str, text: bytes) -> None:
        """Rejects without ever giving the file up. Not every parser tells the line."""
        self.stop_if_strict(line, reason)
        self._faults.counts.rejected_lines += 1
        self._bad += 1
        self._first = self._first or (f"line {line}: {reason}" if line else reason)
        content = text.rstrip(b"\r\n").decode(errors="backslashreplace")
        with self._faults.rejects.open("ab") as rejects:
            record = {"file": self._file, "line": line, "reason": reason, "text": content}
            rejects.write(msgspec.json.encode(record) + b"\n")

    def check(self) -> None:
        if self._bad > self.good:
            raise InputError(
                f"{self._file} is mostly not {self._expected} ({self._first}): check the file and its name's ending"
            )

    def stop_if_strict(self, line: int | None, reason: str) -> None:
        if self._faults.strict:
            place = f"{self._file}, line {line}" if line else self._file
            raise InputError(f"{place}: {reason}; without --strict, such lines are mended or set aside")
