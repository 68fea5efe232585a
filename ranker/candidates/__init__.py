"""The bk-nodes: what could be said about a document."""
