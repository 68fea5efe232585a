"""Installed datasets, open for reading: all that the scorers and the ranker see of storage."""

from kbox_lite.graph.entities import Entity, Match
from kbox_lite.graph.graph import Description, Graph, Statement

__all__ = ["Description", "Entity", "Graph", "Match", "Statement"]
