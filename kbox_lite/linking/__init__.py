"""From what people call a thing to its IRIs: identity, the candidates for a name, lookup, and linking in a text."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kbox_lite.linking.linker import Linker
    from kbox_lite.linking.results import Mention

__all__ = ["Linker", "Mention"]


def __getattr__(name: str) -> object:
    """A query or a description need not wait for the linker's NumPy."""
    if name not in __all__:
        raise AttributeError(name)
    from kbox_lite.linking import linker

    return getattr(linker, name)
