"""Answering SPARQL. `engine` is the one way in."""
