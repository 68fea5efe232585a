"""Opening files, whatever they are compressed with."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from kbox_lite.errors import DamagedError, InputError
from kbox_lite.system import interrupts

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

Stream = io.BufferedReader
BUFFER_BYTES = 1 << 20
_PACKED_BYTES = 1 << 16
MAX_LINE_BYTES = 16 << 20
BZIP2 = re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)")
ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")

_DECOMPRESSORS: dict[re.Pattern[bytes], Callable[[Stream], Any]] = {
    re.compile(rb"\x1f\x8b"): gzip.open,
    BZIP2: lambda stream: _Concatenated(stream, bz2.BZ2Decompressor),
    re.compile(rb"\xfd7zXZ\x00"): lambda stream: _Concatenated(stream, partial(lzma.LZMADecompressor, lzma.FORMAT_XZ)),
    ZSTD: lambda stream: _Concatenated(stream, zstd.ZstdDecompressor),
}
_COMPRESSION_SUFFIXES = re.compile(r"(\.(gz|bz2|bzip2|xz|zst|zstd))+$", re.IGNORECASE)
_DAMAGE = (
    EOFError,
    gzip.BadGzipFile,
    lzma.LZMAError,
    zlib.error,
    zstd.ZstdError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


def buffered(file: Any) -> Stream:
    stream = io.BufferedReader(file, BUFFER_BYTES)
    interrupts.repeat_if_swallowed()
    return stream


def from_chunks(chunks: Iterable[bytes]) -> Stream:
    return buffered(_Chunks(iter(chunks)))


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current = filter(None, chunks), io.BytesIO()

    def readinto(self, buffer: Any) -> int:
        if not (count := self._current.readinto(buffer)):
            self._current = io.BytesIO(next(self._chunks, b""))
        return count or self._current.readinto(buffer)

    def readable(self) -> bool:
        return True


class _Concatenated(io.RawIOBase):
    """All the compressed streams of a file, with nothing but zeros between and after them.

    `bz2.open` and `lzma.open` take padding, or a later stream that starts badly, for the end of the file.
    """

    def __init__(self, file: Stream, decompressor: Callable[[], Any]) -> None:
        self._file, self._decompressor = file, decompressor
        self._start()

    def _start(self) -> None:
        self._content, self._position = io.BufferedReader(_Chunks(self._chunks())), 0

    def _chunks(self) -> Iterator[bytes]:
        packed = b""
        while packed := packed or self._file.read(_PACKED_BYTES):
            if not (packed := packed.lstrip(b"\0")):
                continue
            stream = self._decompressor()
            yield stream.decompress(packed, BUFFER_BYTES)
            while not stream.eof:
                packed = self._file.read(_PACKED_BYTES) if stream.needs_input else b""
                if stream.needs_input and not packed:
                    raise EOFError("a compressed stream has no end mark")
                yield stream.decompress(packed, BUFFER_BYTES)
            packed = stream.unused_data

    def readinto(self, buffer: Any) -> int:
        count = self._content.readinto(buffer)
        self._position += count
        return count

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        """For the archives inside. Going back means starting again."""
        while whence == io.SEEK_END and self.read(BUFFER_BYTES):
            pass
        target = offset if whence == io.SEEK_SET else self._position + offset
        if target < self._position:
            self._file.seek(0)
            self._start()
        while self._position < target and self.read(min(target - self._position, BUFFER_BYTES)):
            pass
        return self._position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._file.seekable()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with unfinished.open("wb") as file:
            yield file
        unfinished.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        unfinished.unlink(missing_ok=True)


def public_url(location: str) -> str:
    """Without the password or the signed query that a URL can carry."""
    return re.sub(r"(?<=://)[^/?#]*@|[?#].*", "", location) if "://" in location else location


def decompressed(stream: Stream) -> Stream:
    """Goes by the first bytes, since browsers and servers add or remove compression and keep the name."""
    head = stream.peek()
    for magic, decompressor in _DECOMPRESSORS.items():
        if magic.match(head):
            return buffered(decompressor(stream))
    return stream


def suffix(name: str) -> str:
    """`.ttl` for `LABELS.TTL.bz2`."""
    return uncompressed_name(name).suffix.lower()


def uncompressed_name(name: str) -> Path:
    return Path(_COMPRESSION_SUFFIXES.sub("", name))


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns the ways in which reading a file fails into errors that name it."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text: save it as UTF-8") from error
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno:  # bz2 reports damage as an OSError without one
            raise
        raise DamagedError(f"{name} is damaged or cut short ({error}): get a fresh copy") from error


@contextmanager
def open_input(path: str | Path) -> Iterator[Stream]:
    """A file that the user named, or standard input for `-`."""
    if str(path) == "-":
        with reading(input_name(path)):
            yield decompressed(buffered(io.FileIO(sys.stdin.fileno(), closefd=False)))
        return
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    with file, reading(str(path)):
        yield decompressed(file)


def read_text(path: str | Path) -> str:
    with open_input(path) as stream:
        return "".join(text_lines(stream, input_name(path)))


def input_name(path: str | Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def text_lines(stream: Stream, name: str, newline: str | None = None) -> Iterator[str]:
    """Lines of UTF-8 text. `newline` is as for `open`."""
    text = io.TextIOWrapper(stream, "utf-8-sig", newline=newline)
    while line := text.readline(MAX_LINE_BYTES):
        if len(line) == MAX_LINE_BYTES:
            raise line_too_long(name)
        yield line
    text.detach()


def line_too_long(name: str) -> InputError:
    return InputError(f"{name} has a line of more than {MAX_LINE_BYTES >> 20} MiB, which is the limit")


def files_under(folder: Path, hidden: bool = False) -> list[Path]:
    """In a fixed order."""
    files, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True, onerror=_raise):
        visited.add(Path(parent).resolve())
        folders[:] = [
            name for name in folders if (hidden or not is_hidden(name)) and Path(parent, name).resolve() not in visited
        ]
        files += [Path(parent, name) for name in names if hidden or not is_hidden(name)]
    return sorted(path for path in files if path.is_file() or not path.exists())  # a broken link must not go unseen


def _raise(error: OSError) -> None:
    raise InputError(f"cannot read {error.filename}: {error.strerror}") from error


def is_hidden(name: str) -> bool:
    return any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in Path(name).parts)


def is_notice(name: str) -> bool:
    """Whether a file that came with the data is named as being about it."""
    return bool(re.match(r"(?i)(read_?me|licen[cs]e|notice|copying|changelog|changes)\b", Path(name).name))
