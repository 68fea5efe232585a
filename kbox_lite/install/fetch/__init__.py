"""From an address or a path to the streams of the files inside it."""
