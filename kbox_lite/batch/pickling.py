"""Pickles for another machine, in which a graph is named by what it holds, not by where it lies."""

import hashlib
import io
import pickle
from importlib.metadata import version
from typing import Any

import msgspec

from kbox_lite.box import KBox
from kbox_lite.errors import KBoxError
from kbox_lite.graph import Graph
from kbox_lite.storage.dataset import Dataset


def dumps(value: object) -> bytes:
    """Loading it opens that machine's own copy of each dataset, and refuses one that differs."""
    _Portable(pickled := io.BytesIO()).dump(value)
    return pickled.getvalue()


class _Portable(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Graph):
            return _own_copy, (version("kbox-lite"), {dataset.id: _content(dataset) for dataset in value.datasets})
        return NotImplemented


def _content(dataset: Dataset) -> str:
    """The same wherever one pack is installed."""
    return hashlib.sha256(msgspec.json.encode(dataset.manifest.files, order="sorted")).hexdigest()


def _own_copy(kbox_version: str, contents: dict[str, str]) -> Graph:
    if version("kbox-lite") != kbox_version:
        raise KBoxError(f"a worker has kbox-lite {version('kbox-lite')}: install version {kbox_version} there")
    box = KBox()
    installed = {dataset.id: dataset for dataset in box.home.installed()}
    for name, content in contents.items():
        if name not in installed or _content(installed[name]) != content:
            fault = "differs from yours" if name in installed else "is not installed"
            raise KBoxError(
                f"{name} {fault} in the worker's home, {box.home.root}: run `kbox pack {name}` here, "
                f"and `kbox install {name} --from PACK --force` there"
            )
    return box.open(*contents)
