"""Installed datasets, open for reading: all that the scorers and the ranker see of storage."""

from kbox_lite.graph.description import Description, Statement
from kbox_lite.graph.graph import Graph, Match
from kbox_lite.linking.countries import Country
from kbox_lite.linking.identity import Entity

__all__ = ["Country", "Description", "Entity", "Graph", "Match", "Statement"]
