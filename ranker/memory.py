"""A cache for look-ups that are only quick in batches."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Memory(Generic[Key, Value]):
    """`fetch` answers for every key that it is given. All is forgotten once the values' sizes exceed `room`."""

    def __init__(
        self,
        fetch: Callable[[list[Key]], Mapping[Key, Value]],
        room: int = 30_000,
        size: Callable[[Value], int] = lambda _: 1,
    ) -> None:
        self._fetch, self._room, self._size = fetch, room, size
        self._known: dict[Key, Value] = {}
        self._used = 0

    def __call__(self, keys: Iterable[Key]) -> dict[Key, Value]:
        if self._used > self._room:
            self._known, self._used = {}, 0
        wanted = dict.fromkeys(keys)
        if missing := [key for key in wanted if key not in self._known]:
            found = self._fetch(missing)
            self._known.update(found)
            self._used += sum(1 + self._size(value) for value in found.values())
        return {key: self._known[key] for key in wanted}
