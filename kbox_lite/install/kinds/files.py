"""Datasets of plain files, such as a model."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import IO

from kbox_lite.errors import InputError
from kbox_lite.install.fetch.archives import archive_entries
from kbox_lite.install.fetch.growing_file import Arrival
from kbox_lite.progress import Progress
from kbox_lite.storage.dataset import FILES
from kbox_lite.storage.manifest import Counts
from kbox_lite.system.machine import is_reserved
from kbox_lite.system.streams import BUFFER_BYTES, buffered, decompressed, reading

# By name, since many model formats are zip files that must stay whole.
_ARCHIVE = re.compile(r"(?i)\.(zip|tgz|tbz2|txz|tar(\.\w+)?)$")


def copy_files(files: Sequence[Arrival], folder: Path, progress: Progress) -> Counts:
    counts = Counts()
    for file in files:
        name = file.input.name
        with progress.step(f"Copying {name}"), file.open() as raw, reading(name):
            stream = buffered(raw)
            entries = (
                archive_entries(decompressed(stream), name, links=True)
                if file.input.named and _ARCHIVE.search(name)
                else None
            )
            for inner, content in [(file.input.in_folder or name, stream)] if entries is None else entries:
                with create(inside(folder / FILES, inner, name), inner) as copy:
                    shutil.copyfileobj(content, copy, BUFFER_BYTES)
                counts.files += 1
    if not counts.files:
        raise InputError(f"{files[0].input.name} has no files")
    return counts


def inside(folder: Path, name: str, archive: str) -> Path:
    """Where a member goes. Windows paths take both kinds of slash, so this holds on every system."""
    path = PureWindowsPath(name)
    if path.anchor or ".." in path.parts or not path.parts or "\0" in name:
        raise InputError(f"{archive} has the member '{name}', which would land outside the dataset: it is refused")
    if any(map(is_reserved, path.parts)):
        raise InputError(f"{archive} has the member '{name}', and Windows allows no such name: rename it")
    return folder.joinpath(*path.parts)


def create(target: Path, name: str) -> IO[bytes]:
    """Never over another file: the disks of Windows and macOS take `A` and `a` for one name."""
    if target.exists():
        raise InputError(
            f"two of the files are called {name}, if letter case is ignored: install them under different names"
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.open("wb")
