"""Fits the ranker's weights, and cross-validates them by document.

    python benchmarks/ranking_fit.py WIKINEWS_FOLDER DYNES_FOLDER RUNS_FOLDER [--kb dbpedia,yago] [--save]

Each run in RUNS_FOLDER ranks a document with weights that were fitted without it. `--save` writes the weights
that are fitted to everything into the package.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

import msgspec
import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from kbox_lite import KBox
from kbox_lite.documents import read_documents
from ranker import Ranker
from ranker.candidates import supplied
from ranker.candidates.neighbours import node_of_iri
from ranker.model import weights

FOLDS = 5
RAREST_WORD = 2  # documents; rarer features would only learn their one document


def table(path):
    return [line.split("\t") for line in path.read_text("utf-8").splitlines()]


def fit(examples):
    """Logistic regression on grades scaled to 0..1. An example is a document, features and a grade."""
    documents = defaultdict(set)
    for document, features, _ in examples:
        for name in features:
            documents[name].add(document)
    vectorizer = DictVectorizer()
    kept = (
        {name: value for name, value in row.items() if len(documents[name]) >= RAREST_WORD} for _, row, _ in examples
    )
    rows = vectorizer.fit_transform(kept)
    grades = np.array([grade for _, _, grade in examples])
    twice = np.tile(np.arange(len(grades)), 2)
    regression = LogisticRegression(fit_intercept=False, max_iter=1000)
    regression.fit(rows[twice], np.repeat([1, 0], len(grades)), np.concatenate([grades, 1 - grades]))
    return dict(zip(vectorizer.feature_names_, regression.coef_[0].round(3).tolist(), strict=True))


def salience_examples(ranker, readings, salience):
    examples = {"named": [], "unnamed": []}
    for document, reading in readings:
        for node, features in ranker.scene(reading).features.items() if reading.named else ():
            grade = salience[document.id].get(node, 0)
            examples["named" if node in reading.named else "unnamed"].append((document.id, features, grade))
    return examples


def main(wikinews, dynes, runs, kb, save):
    graph = KBox().open(*kb.split(","))
    ranker = Ranker(graph)
    salience = defaultdict(dict)
    for document, name, grade in table(wikinews / "salience.tsv"):
        salience[document][node_of_iri("http://dbpedia.org/resource/" + unquote(name))] = float(grade) / 3
    sets = {name: list(read_documents([wikinews / f"{name}.jsonl"])) for name in ("articles", "leads")}
    sets["dynes"] = list(read_documents([dynes / "queries.jsonl"]))
    readings = {name: [(each, ranker.read(each.text)) for each in documents] for name, documents in sets.items()}
    news = readings["articles"] + readings["leads"]
    grades = {(row[0], row[1], row[2]): float(row[5]) / 4 for row in table(dynes / "grades.tsv")}
    utility = [
        (query.id, features, grades[query.id, predicate, value])
        for query, reading in readings["dynes"]
        for (_, predicate, value), features in zip(
            query.candidates, supplied.describe(graph, reading, query.candidates), strict=True
        )
    ]
    named = salience_examples(ranker, news, salience)["named"]

    def fitted(held_out):
        def without(examples):
            return fit([example for example in examples if example[0] not in held_out])

        # The features of unnamed entities depend on the salience of the named ones.
        ranker.weights = weights.Weights(named=without(named), unnamed={}, utility=without(utility))
        unnamed = salience_examples(ranker, [pair for pair in news if pair[0].id not in held_out], salience)["unnamed"]
        return msgspec.structs.replace(ranker.weights, unnamed=fit(unnamed))

    if save:
        weights.SHIPPED.write_bytes(msgspec.json.format(msgspec.json.encode(fitted(set())), indent=1) + b"\n")
        return
    lines = defaultdict(list)
    for fold in range(FOLDS):
        held_out = {document.id for documents in sets.values() for document in documents[fold::FOLDS]}
        ranker.weights = fitted(held_out)
        for name, documents in sets.items():
            for document in documents[fold::FOLDS]:
                facts = ranker.rank(document.text, candidates=document.candidates)
                lines[name].append(msgspec.json.encode({"id": document.id, "facts": facts}) + b"\n")
    runs.mkdir(exist_ok=True)
    for name, each in lines.items():
        (runs / f"{name}.jsonl").write_bytes(b"".join(each))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("wikinews", "dynes", "runs"):
        parser.add_argument(folder, type=Path)
    parser.add_argument("--kb", default="dbpedia,yago")
    parser.add_argument("--save", action="store_true")
    main(**vars(parser.parse_args()))
