"""Which facts does a document take for granted?"""

from ranker.candidates.statement import KINDS
from ranker.pipeline import Ranker
from ranker.results import RankedFact, Ranking, Step

__all__ = ["KINDS", "RankedFact", "Ranker", "Ranking", "Step"]
