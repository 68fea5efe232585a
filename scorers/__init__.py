"""How much does a type-like fact matter, from 0 to 7?"""

from scorers.scorer import Score, TripleScorer

__all__ = ["Score", "TripleScorer"]
