"""An input as a stream that reports how far it has been read."""

import io
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from kbox_lite.install.fetch.growing_file import Arrival, ArrivingFile
from kbox_lite.progress import Report
from kbox_lite.system.machine import cores
from kbox_lite.system.streams import BUFFER_BYTES, BZIP2, Stream, buffered, reading

_EMPTY_BZIP2 = re.compile(rb"BZh[1-9]\x17rE8P\x90\0{4}")
_BLOCK_MARK, _END_MARK = 0x314159265359, 0x177245385090  # each is 48 bits, and 32 of checksum follow
_HEADER_BYTES = 4


@contextmanager
def open_reported(arrival: Arrival, report: Report) -> Iterator[Stream]:
    with arrival.open() as file, reading(arrival.input.name):
        is_bzip2 = BZIP2.match(file.read_at(0, 10)) and find_spec("indexed_bzip2")  # Windows on Arm has none
        with (_ParallelBzip2 if is_bzip2 else _Reported)(file, report) as raw:
            yield buffered(raw)


class _Reported(io.RawIOBase):
    def __init__(self, file: ArrivingFile, report: Report) -> None:
        self._file, self._report = file, report

    def readinto(self, buffer: Any) -> int:
        count = self._file.readinto(buffer)
        self._report(self._file.tell(), self._file.size)
        return count

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


class _ParallelBzip2(_Reported):
    """Eight times as fast as `bz2`, in which DBpedia is published, but it needs to seek.

    The library is called on a thread of its own, since it would not hear Ctrl-C while it waits for a download.
    """

    def __init__(self, file: ArrivingFile, report: Report) -> None:
        import indexed_bzip2

        super().__init__(file, report)
        self._caller = ThreadPoolExecutor(1)
        self._text = self._caller.submit(indexed_bzip2.open, file, parallelization=max(2, min(cores(), 4)))

    def readinto(self, buffer: Any) -> int:
        data = self._call("read", len(buffer))
        buffer[: len(data)] = data
        self._report(-(-self._call("tell_compressed") // 8), self._file.size)
        if not data:
            self._check_nothing_skipped()
        return len(data)

    def _call(self, method: str, *arguments: int) -> Any:
        try:
            return self._caller.submit(getattr(self._text.result(), method), *arguments).result()
        except (RuntimeError, ValueError) as error:
            raise EOFError(str(error).partition("\n")[0]) from error

    def _check_nothing_skipped(self) -> None:
        """The library passes over a block whose mark is damaged, and stops at a stream whose header is.

        So the blocks that it read must add up to their stream's checksum, and the streams must fill the file.
        """
        checksum, end, in_stream = 0, 0, False
        for bit in sorted(self._call("block_offsets")):
            bits = int.from_bytes(self._file.read_at(bit // 8, 11).ljust(11, b"\0")) >> (8 - bit % 8)
            mark, stated = (bits >> 32) & (2**48 - 1), bits & 0xFFFFFFFF
            if mark == _BLOCK_MARK:
                if not in_stream:
                    self._check_empty(end, bit // 8 - _HEADER_BYTES)
                checksum, in_stream = ((checksum << 1 | checksum >> 31) & 0xFFFFFFFF) ^ stated, True
            elif mark == _END_MARK and in_stream:
                if checksum != stated:
                    raise EOFError(f"a bzip2 block is missing before byte {bit // 8:,}")
                checksum, end, in_stream = 0, -(-(bit + 80) // 8), False
        self._check_empty(end, sys.maxsize)

    def _check_empty(self, start: int, end: int) -> None:
        while start < end and (between := self._file.read_at(start, min(end - start, BUFFER_BYTES))):
            if _EMPTY_BZIP2.sub(b"", between).strip(b"\0"):
                raise EOFError(f"cannot read the bzip2 data from byte {start:,} on")
            start += len(between)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return int(self._call("seek", offset, whence))

    def close(self) -> None:
        self._file.stop_waiting()  # else closing would wait for the library's threads, which read ahead
        self._caller.shutdown()
        if not self._text.exception():
            self._text.result().close()
        super().close()
