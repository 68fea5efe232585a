"""`kbox serve`."""

import ipaddress
import socket
from typing import Annotated

import typer

from kbox_lite import KBox, KBoxError
from kbox_lite.cli.options import HomeOption, ReportFormat, ReportOption, dataset_names
from kbox_lite.cli.output import say, write_json
from kbox_lite.cli.progress import ConsoleProgress

ServedOption = Annotated[
    list[str] | None, typer.Option("--kb", metavar="A,B", help="Serve these, and their union. Default: everything.")
]
TimeoutOption = Annotated[float, typer.Option(min=0.1, metavar="S", help="The longest that a request may run.")]
MemoryOption = Annotated[int, typer.Option(min=50, metavar="MB", help="For all running requests together.")]


def serve(
    kb: ServedOption = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8080,
    timeout: TimeoutOption = 30,
    memory: MemoryOption = 4000,
    cors: Annotated[list[str] | None, typer.Option(metavar="ORIGIN", help="Let this site's pages call us.")] = None,
    allow_host: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Another name that we go by.")] = None,
    format: ReportOption = ReportFormat.TEXT,
    home: HomeOption = None,
) -> None:
    """Serve a SPARQL endpoint, a JSON API, a web page and the Model Context Protocol."""
    from kbox_lite.server import app
    from kbox_lite.service.pool import Limits
    from kbox_lite.service.service import Service

    with KBox(home).open(*dataset_names(kb), progress=ConsoleProgress()) as graph, _listener(host, port) as listener:
        address, port = listener.getsockname()[:2]
        is_private = ipaddress.ip_address(address).is_loopback
        names = [host, *(allow_host or ()), *(() if is_private else (socket.gethostname(),))]
        service = Service(graph, Limits(timeout, memory * 1_000_000), combined=bool(kb))
        served, application = app.endpoints(service), app.application(service, names, cors or ())
        url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        if not is_private:
            say(f"Anyone who can reach {host} on port {port} can read all of these datasets, with no password.")
        say(f"Serving {', '.join(dataset.id for dataset in graph.datasets)} at {url}/ (Ctrl-C stops)")
        for path in served:
            say(f"  {url}{path}")
        say(f"  {url}/mcp (for assistants)")
        if format is ReportFormat.JSON:
            write_json({"url": url, "endpoints": [url + path for path in served]})
        app.run(application, listener)


def _listener(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        raise KBoxError(
            f"cannot listen on {host}:{port} ({error.strerror}): choose another --port or --host"
        ) from error
