"""The only writer: plan, download, read, repair, load, derive, publish."""
