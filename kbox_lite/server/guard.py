"""What every request passes first: whose it is, and how large."""

import re
from collections.abc import Collection

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_REQUEST_BYTES = 2 << 20
_MAX_ADDRESS_BYTES = 65_535  # all that httptools can parse
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_HOST = re.compile(r"([a-z0-9._-]+?|\[[0-9a-f:.]+\])\.?(?::[0-9]{1,5})?")
_SAFETY = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"content-security-policy", b"default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"),
]


class Guard:
    """Refuses a foreign Host, by which a web page could reach us under its own name, and an oversized body."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, {*_LOOPBACK, *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFETY]
            await send(message)

        headers, reached = dict(scope["headers"]), scope["server"][0]
        host = _HOST.fullmatch(headers.get(b"host", b"").decode("latin-1").lower())
        if not host or (host[1] not in self._hosts and host[1].strip("[]") != reached):
            await respond(send_safely, 400, b"this server does not go by that Host: start it with --allow-host\n")
            return
        too_large = int(headers.get(b"content-length", 0)) > MAX_REQUEST_BYTES
        body = b"" if too_large or scope["method"] == "GET" else await read_body(receive)
        if too_large or len(body) > MAX_REQUEST_BYTES:
            await respond(send_safely, 413, b"the request is over the limit of %d MiB\n" % (MAX_REQUEST_BYTES >> 20))
            return
        unread = [] if scope["method"] == "GET" else [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, receive_again, send_safely)


class LimitedHead(HttpToolsProtocol):
    """uvicorn's protocol, which would gather a request's address and headers without end."""

    _head_bytes: int | None = 0  # None within a body
    url = b""

    def data_received(self, data: bytes) -> None:
        if self._head_bytes is not None:
            self._head_bytes += len(data)
        super().data_received(data)
        if (self._head_bytes or 0) > MAX_REQUEST_BYTES and not self.transport.is_closing():
            self.send_400_response(f"the headers are over the limit of {MAX_REQUEST_BYTES >> 20} MiB\n")

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def send_400_response(self, msg: str) -> None:
        is_long = len(self.url) > _MAX_ADDRESS_BYTES
        super().send_400_response("the address is over the limit of 64 KiB: POST the query\n" if is_long else msg)


async def read_body(receive: Receive) -> bytes:
    """Stops soon after the limit."""
    body, more = bytearray(), True
    while more and len(body) <= MAX_REQUEST_BYTES:
        message = await receive()
        body += message.get("body", b"")
        more = message.get("more_body", False)
    return bytes(body)


async def respond(send: Send, status: int, body: bytes, media_type: str = "text/plain", more: bool = False) -> None:
    charset = "; charset=utf-8" if media_type.startswith("text/") else ""
    headers = [(b"content-type", (media_type + charset).encode()), (b"vary", b"Accept")]
    headers += [] if more else [(b"content-length", b"%d" % len(body))]
    headers += {405: [(b"allow", b"GET, HEAD, POST")], 503: [(b"retry-after", b"1")]}.get(status, [])
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body, "more_body": more})
