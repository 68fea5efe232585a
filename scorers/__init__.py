"""How much does a type-like fact matter, from 0 to 7? Training is in `scorers.training`, which is slow to import."""

from scorers.evidence.answers import Score, TopScore
from scorers.inputs import Label, read_labels
from scorers.model import Model
from scorers.scorer import TripleScorer

__all__ = ["Label", "Model", "Score", "TopScore", "TripleScorer", "read_labels"]
