"""Which facts does a document take for granted?"""

from ranker.pipeline import RankedFact, Ranker

__all__ = ["RankedFact", "Ranker"]
