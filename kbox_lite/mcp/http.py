"""The protocol's Streamable HTTP transport, for `kbox serve`, whose guard has checked the request's Host and size."""

from collections.abc import Sequence

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import Receive, Scope, Send

from kbox_lite.mcp.server import make_server
from kbox_lite.service.service import Service


class Transport:
    """It keeps no sessions. `origins` are the sites, beside our own, whose pages may call it."""

    def __init__(self, service: Service, origins: Sequence[str]) -> None:
        self._server, self._origins = make_server(service), origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        host = dict(scope["headers"])[b"host"].decode("latin-1")
        security = TransportSecuritySettings(
            validate_host=False,
            validate_origin="*" not in self._origins,
            allowed_origins=[f"http://{host}", f"https://{host}", *self._origins],
        )
        # One for each request, so that its work ends when its client leaves.
        manager = StreamableHTTPSessionManager(self._server, stateless=True, security_settings=security)
        async with manager.run():
            await manager.handle_request(scope, receive, send)
