"""Files, processes and the machine. Nothing here knows of graphs."""
