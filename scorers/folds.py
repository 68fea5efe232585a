"""Folds that keep each subject's triples together."""

from typing import Any

from sklearn.model_selection import GroupKFold

FOLDS = 10


def splits(subjects: Any, folds: int = FOLDS, seed: int = 0) -> Any:
    """For each fold, the positions outside it and inside it."""
    return GroupKFold(min(folds, len(set(subjects))), shuffle=True, random_state=seed).split(subjects, groups=subjects)
