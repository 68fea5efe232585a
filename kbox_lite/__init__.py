"""Install knowledge graphs like packages, and read them offline."""

from kbox_lite.box import KBox
from kbox_lite.errors import KBoxError
from kbox_lite.graph import Graph
from kbox_lite.progress import Progress

__all__ = ["Graph", "KBox", "KBoxError", "Progress"]
