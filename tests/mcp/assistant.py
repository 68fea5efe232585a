"""The SDK's own client, for tests that wait for each answer."""

import os
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Assistant:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, tool, arguments):
        return self.portal.call(self.client.call_tool, tool, arguments, 120)

    def __call__(self, tool, /, **arguments):
        result = self.call(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def fails(self, tool, /, **arguments):
        result = self.call(tool, arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text


@contextmanager
def connected(server, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Assistant(portal, client)


def command(box, *options):
    arguments = ["-m", "kbox_lite", "mcp", "--home", box.home.root, *options]
    return StdioServerParameters(command=sys.executable, args=list(map(str, arguments)), env=dict(os.environ))
