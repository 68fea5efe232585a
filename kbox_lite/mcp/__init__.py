"""The Model Context Protocol, over the service. Workers import the tools, so only `server` and `http` use the SDK."""
