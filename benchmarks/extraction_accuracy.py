"""Our extractor and ReVerb's stored output against CaRB's gold, under one token-level matcher.

    python benchmarks/extraction_accuracy.py FOLDER

FOLDER has `gold.tsv` (sentence, relation, arguments) and `reverb-output.tsv` (sentence, confidence, relation,
arguments). Only sentences that both files cover count. As in CaRB, recall takes each gold triple's best match,
precision matches one to one, and arguments after the first are joined.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from kbox_lite.extraction import extract
from kbox_lite.text.tokens import words


def bags(relation, first="", *rest):
    return [Counter(words(part)) for part in (relation, first, " ".join(rest))]


def overlap(gold, found):
    """Precision and recall in tokens, slot by slot. Without a word of the relation, it is no match."""
    shared = [(left & right).total() for left, right in zip(gold, found, strict=True)]
    if not shared[0]:
        return 0, 0
    return sum(shared) / sum(bag.total() for bag in found), sum(shared) / sum(bag.total() for bag in gold)


def measure(gold, found):
    precision = recall = 0
    for sentence, triples in found.items():
        table = [[overlap(truth, triple) for triple in triples] for truth in gold[sentence]]
        recall += sum(max((each for _, each in row), default=0) for row in table)
        cells = sorted(((cell[0], i, j) for i, row in enumerate(table) for j, cell in enumerate(row)), reverse=True)
        while cells:
            best, i, j = cells[0]
            precision += best
            cells = [cell for cell in cells if cell[1] != i and cell[2] != j]
    precision /= sum(map(len, found.values()))
    recall /= sum(len(gold[sentence]) for sentence in found)
    return f"P {precision:.3f}  R {recall:.3f}  F1 {2 * precision * recall / (precision + recall):.3f}"


def read(path, skipped):
    table = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        sentence, *cells = line.split("\t")
        table[sentence].append(bags(*(cell for cell in cells[skipped:] if not cell.startswith("C: "))))
    return table


def main(folder: Path) -> None:
    gold = read(folder / "gold.tsv", 0)
    reverb = {sentence: found for sentence, found in read(folder / "reverb-output.tsv", 1).items() if sentence in gold}
    extractions = {sentence: extract(sentence) for sentence in reverb}
    print(f"{len(reverb)} sentences\nReVerb               {measure(gold, reverb)}")
    for least in (0, 0.3, 0.5, 0.7):
        ours = {
            sentence: [bags(one.relation, one.subject, one.object) for one in found if one.confidence >= least]
            for sentence, found in extractions.items()
        }
        print(f"ours, confidence {least:.1f} {measure(gold, ours)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
