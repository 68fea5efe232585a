"""Which facts does a document take for granted?"""

from ranker.pipeline import Ranker
from ranker.results import RankedFact, Ranking

__all__ = ["RankedFact", "Ranker", "Ranking"]
