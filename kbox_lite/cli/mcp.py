"""`kbox mcp`."""

import signal

from kbox_lite import KBox
from kbox_lite.cli.options import HomeOption, dataset_names
from kbox_lite.cli.output import say
from kbox_lite.cli.progress import ConsoleProgress
from kbox_lite.cli.serve import MemoryOption, ServedOption, TimeoutOption


def mcp(
    kb: ServedOption = None, timeout: TimeoutOption = 30, memory: MemoryOption = 4000, home: HomeOption = None
) -> None:
    """Serve an assistant, by the Model Context Protocol on stdin and stdout."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait for a line of input
    import asyncio

    from kbox_lite.mcp.server import serve_stdio
    from kbox_lite.service.pool import Limits
    from kbox_lite.service.service import Service

    with KBox(home).open(*dataset_names(kb), progress=ConsoleProgress()) as graph:
        say(f"Serving {', '.join(dataset.id for dataset in graph.datasets)} to an MCP client on stdin and stdout")
        asyncio.run(serve_stdio(Service(graph, Limits(timeout, memory * 1_000_000), combined=bool(kb))))
