"""*Path: how fully do the labels around the subject spell out the value? (Catsear, section 3.1)"""

from collections.abc import Iterable

from kbox_lite.text.tokens import stem_set
from scorers.evidence.scc import Path

FULL, PARTIAL, NONE = 5, 3, 2


def match(paths: Iterable[Path], value: str) -> tuple[float, list[Path]]:
    """The Semantic Weight Model's score, with the paths that earn it.

    Each of the value's tokens goes to the path that matches the most tokens, and of equal paths to one only.
    A path that wins a token adds its share of the value's tokens, so that a full match is 1.
    """
    wanted = stem_set(value)
    matches = [(tokens, path) for path in paths if (tokens := wanted & stem_set(path.label))]
    matches.sort(key=lambda found: (-len(found[0]), len(found[1].label)))
    unclaimed, matched, winners = set(wanted), 0, []
    for tokens, path in matches:
        if tokens & unclaimed:
            unclaimed -= tokens
            matched += len(tokens)
            winners.append(path)
    return matched / max(len(wanted), 1), winners


def level(path_score: float) -> int:
    return FULL if path_score >= 1 else PARTIAL if path_score > 0 else NONE
