"""Questions: what one asks for, the paths that may answer it, and those that connect two entities."""
