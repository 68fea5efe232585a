"""Fits the ranker's four models, and cross-validates them by document.

    python benchmarks/ranking_fit.py DATA_FOLDER RUNS_FOLDER [--only MODEL]... [--save]

DATA_FOLDER has wikinews/, background/, questions/ and dynes/. Each run in RUNS_FOLDER ranks a document with weights
that were fitted without it. `--save` writes the weights that are fitted to everything into the package.
"""

import argparse
import json
import re
from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import msgspec
from background_labels import OWN, Labels

from kbox_lite import KBox
from kbox_lite.documents import read_documents
from kbox_lite.rdf.terms import title
from kbox_lite.system import logistic
from ranker import KINDS, Ranker
from ranker.candidates import gather
from ranker.model import answering, salience, usefulness, utility, weights
from ranker.questions import answers
from ranker.questions.question import Question
from ranker.relevance import edges

FOLDS = 5
SOURCES = {"all": ("dbpedia", "yago", "wikipedia", "wiki-sentences", "reverb"), "graphs": ("dbpedia", "yago")}
USEFULNESS = {"3": 1, "2": 0.95, "1": 0.05, "0": 0, "x": 0}
HARM = 5  # a harmful statement counts as this many useless ones


class Example(NamedTuple):
    document: str
    features: dict
    target: float
    importance: float = 1


def table(path):
    return [line.split("\t") for line in path.read_text("utf-8").splitlines()]


def fit(examples, rarest=1, penalty=1):
    """A word or a relation that fewer than `rarest` documents have would only learn those."""
    documents = defaultdict(set)
    for each in examples:
        for name in each.features:
            documents[name].add(each.document)
    rows = [
        {name: value for name, value in each.features.items() if len(documents[name]) >= rarest} for each in examples
    ]
    fitted = logistic.fit(
        rows, [each.target for each in examples], [each.importance for each in examples], penalty=penalty
    )
    return {name: round(weight, 3) for name, weight in fitted.items() if abs(weight) >= 0.0005}


def salience_examples(data, rankers):
    """Only from articles whose background is not judged, and only names, since concepts were not rated."""
    judged = {str(each.id) for each in read_documents([data / "background" / "articles.jsonl"])}
    grades = {
        (article, unquote(name)): float(grade) / 3 for article, name, grade in table(data / "wikinews" / "salience.tsv")
    }
    for article in read_documents([data / "wikinews" / "articles.jsonl"]):
        if str(article.id) not in judged:
            story = rankers["all"].story(article.text)
            for (node, named), features in zip(story.reading.named.items(), salience.features(story), strict=True):
                if not named.is_concept:
                    yield Example(article.id, features, grades.get((str(article.id), title(node).replace(" ", "_")), 0))


def usefulness_examples(data, rankers):
    labels = Labels(data / "background" / "labels.jsonl", OWN)
    for ranker in rankers.values():
        for article in read_documents([data / "background" / "articles.jsonl"]):
            story = ranker.story(article.text)
            statements = gather.background(ranker.sources, story, KINDS, 10)
            rows = usefulness.features(story, statements, edges.by_story(story, statements)) if statements else []
            for statement, features in zip(statements, rows, strict=True):
                if grade := labels.grade(article.id, statement.text):
                    yield Example(article.id, features, USEFULNESS[grade], HARM if grade == "x" else 1)


def answering_examples(data, rankers):
    """A path is right only if it leads to an answer, not if it passes one."""
    questions = map(json.loads, (data / "questions" / "questions.jsonl").read_text("utf-8").splitlines())
    for ranker, asked in product(rankers.values(), questions):
        question = Question(ranker.story(asked["text"]), ranker.sources.profiles)
        statements = answers.candidates(ranker.sources, question, KINDS)
        names = [name for iri in asked["answers"] if (name := re.sub(r" \(.*", "", title(iri))) not in asked["text"]]
        right = [
            not set(answering.answer(question, each).iris).isdisjoint(asked["answers"])
            if each.ties
            else any(name in each.text for name in names)
            for each in statements
        ]
        for features, is_right in zip(answering.features(question, statements), right, strict=True):
            if any(right):
                yield Example(asked["id"], features, is_right, 3 / sum(right) ** 0.5 if is_right else 1)


def utility_examples(data, rankers):
    grades = {tuple(row[:3]): float(row[5]) / 4 for row in table(data / "dynes" / "grades.tsv")}
    ranker = rankers["graphs"]
    for query in read_documents([data / "dynes" / "queries.jsonl"]):
        triples = sorted(set(query.candidates))
        for triple, features in zip(
            triples, utility.features(ranker.sources.graph, ranker.read(query.text), triples), strict=True
        ):
            yield Example(query.id, features, grades[query.id, *triple[1:]])


class Model(NamedTuple):
    examples: object
    options: dict
    documents: str | None = None  # on which it is cross-validated
    sources: tuple = ("graphs",)


MODELS = {
    "salience": Model(salience_examples, {}),
    "usefulness": Model(
        usefulness_examples, {"rarest": 8, "penalty": 2.5}, "background/articles.jsonl", tuple(SOURCES)
    ),
    "answering": Model(answering_examples, {}, "questions/questions.jsonl", tuple(SOURCES)),
    "utility": Model(utility_examples, {"rarest": 2}, "dynes/queries.jsonl"),
}


def main(data, runs, only, save):
    rankers = {name: Ranker(KBox().open(*datasets)) for name, datasets in SOURCES.items()}

    def use(name, fitted):
        for ranker in rankers.values():
            ranker.weights = msgspec.structs.replace(ranker.weights, **{name: fitted})

    runs.mkdir(exist_ok=True)
    for name in only or MODELS:
        model = MODELS[name]
        examples, lines = list(model.examples(data, rankers)), defaultdict(list)
        documents = list(read_documents([data / model.documents])) if model.documents else []
        for fold in range(FOLDS if documents else 0):
            held_out = {each.id for each in documents[fold::FOLDS]}
            use(name, fit([each for each in examples if each.document not in held_out], **model.options))
            for sources in model.sources:
                for each in documents[fold::FOLDS]:
                    facts = rankers[sources].rank(each.text, candidates=each.candidates)
                    lines[sources].append(msgspec.json.encode({"id": each.id, "facts": facts}) + b"\n")
        for sources, written in lines.items():
            (runs / f"{name}-{sources}.jsonl").write_bytes(b"".join(written))
        use(name, fit(examples, **model.options))
    if save:
        weights.SHIPPED.write_bytes(msgspec.json.format(msgspec.json.encode(rankers["all"].weights), indent=1) + b"\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("data", "runs"):
        parser.add_argument(folder, type=Path)
    parser.add_argument("--only", action="append", choices=MODELS)
    parser.add_argument("--save", action="store_true")
    main(**vars(parser.parse_args()))
