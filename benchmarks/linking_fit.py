"""Fits the linker's weights to judged documents, and cross-validates them by document.

python benchmarks/linking_fit.py DOCUMENTS.jsonl [--kb A,B] [--write] [--run HELD_OUT.jsonl] [--empty-labels 1000000]
"""

import argparse
import json
import random
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec

from kbox_lite import KBox
from kbox_lite.extraction.tagger import everyday_words
from kbox_lite.linking.features import Context
from kbox_lite.linking.judgements import Judged, measure, read_judged
from kbox_lite.linking.linker import THRESHOLD, Linker, softmax
from kbox_lite.linking.model import SHIPPED, Model
from kbox_lite.linking.options import Question
from kbox_lite.linking.spotting import Case
from kbox_lite.rdf.terms import PREFIXES, phrase_iri
from kbox_lite.system import logistic
from kbox_lite.text.sentences import sentence_spans
from kbox_lite.text.tokens import WORD

FOLDS = 10
SENTENCE_IMPORTANCE = 0.3


class Example(NamedTuple):
    question: Question
    context: Context
    rows: list[logistic.Features]
    truths: list[bool | None]
    importance: float


class Read(NamedTuple):
    document: Judged
    questions: list[Question]
    context: Context
    examples: list[Example]


def truth(document, span, iri):
    """A right link on a scrap of a mention teaches nothing. Nor does a concept that the judges passed over."""
    verdict, under = document.verdict(iri, span.start, span.end), document.under(span.start, span.end)
    if span.case is Case.LOWER or (span.surface.islower() and not under):
        return verdict if any(each.span == (span.start, span.end) for each in under) else None
    if verdict and (span.before or span.after):
        return any(each.required and each.means(iri) for each in under)
    return verdict


def sentences(document):
    """Each judged sentence as a document of its own, and half of them in lower case too: users also link questions."""
    for start, end in sentence_spans(document.text):
        if document.covers(start, end) and (start, end) != (0, len(document.text)):
            inside = (each for each in document.mentions if start <= each.span[0] and each.span[1] <= end)
            moved = [
                msgspec.structs.replace(each, span=(each.span[0] - start, each.span[1] - start)) for each in inside
            ]
            yield Judged(document.id, text := document.text[start:end], moved)
            if start % 2 and len(text.lower()) == len(text):
                yield Judged(document.id, text.lower(), moved)


def read(graph, linker, document):
    whole = read_one(graph, linker, document, 1)
    parts = [read_one(graph, linker, sentence, SENTENCE_IMPORTANCE) for sentence in sentences(document)]
    return whole._replace(examples=[example for each in (whole, *parts) for example in each.examples])


def read_one(graph, linker, document, importance):
    questions, context = linker.read(document.text)
    questions = [each for each in questions if document.covers(each.span.start, each.span.end)]
    repeats, entity = Counter(each.span.key for each in questions), graph.candidates.identities.entity
    examples = [
        Example(
            question,
            context,
            [context.choice(question, option) for option in question.options],
            [truth(document, question.span, entity(option.thing).id) for option in question.options],
            importance / repeats[question.span.key] ** 0.5,  # a name's repeats are hardly new examples
        )
        for question in questions
    ]
    return Read(document, questions, context, examples)


def fit(documents):
    """The choice from pairs of a right and a wrong option; then the acceptance, from what that choice picks."""
    pairs = [
        ({name: right[name] - wrong[name] for name in right}, example.importance)
        for each in documents
        for example in each.examples
        if True in example.truths and (right := example.rows[example.truths.index(True)])
        for wrong, is_right in zip(example.rows, example.truths, strict=True)
        if is_right is False
    ]
    choice = logistic.fit([row for row, _ in pairs], [1] * len(pairs), [importance for _, importance in pairs])
    picked = []
    for each in documents:
        for question, context, rows, truths, importance in each.examples:
            chances = softmax([logistic.total(choice, row) for row in rows])
            best = chances.index(max(chances))
            if truths[best] is not None:
                row = context.acceptance(question, question.options[best], rows[best], chances[best])
                picked.append((row, truths[best], importance))
    rounded = (
        {name: round(weight, 3) for name, weight in each.items()}
        for each in (choice, logistic.fit(*zip(*picked, strict=True)))
    )
    return Model(*rounded)


def held_out(linker, documents, seed=0, threshold=THRESHOLD):
    """Each document's mentions, by weights that were fitted without it."""
    shuffled, found = random.Random(seed).sample(documents, len(documents)), {}
    for fold in range(FOLDS):
        model = fit([each for at, each in enumerate(shuffled) if at % FOLDS != fold])
        for each in shuffled[fold::FOLDS]:
            found[str(each.document.id)] = linker.answer(each.questions, each.context, model, threshold)
    return found


def links(found, threshold=0):
    return {
        key: [(m.entity.id, m.start, m.end) for m in mentions if m.confidence >= threshold]
        for key, mentions in found.items()
    }


def calibration(judged, found):
    """The share of right links in each fifth of confidence."""
    bins = {}
    for document in judged:
        for mention in found[str(document.id)]:
            verdict = document.verdict(mention.entity.id, mention.start, mention.end)
            if verdict is not None and not document.text[mention.start : mention.end].islower():
                bins.setdefault(int(mention.confidence * 5) / 5, []).append(verdict)
    return "; ".join(
        f"from {least}: {sum(each) / len(each):.2f} of {len(each)}" for least, each in sorted(bins.items())
    )


@contextmanager
def empty_labels(judged, count):
    """A graph of labels without facts, as a full dump has: the documents' own phrases, and pairs of ordinary words."""
    chance, ordinary = random.Random(0), sorted(everyday_words())
    texts = [WORD.findall(document.text) for document in judged]
    phrases = {" ".join(text[at : at + size]) for text in texts for at in range(len(text)) for size in (1, 2, 3)}
    labels = {phrase.title() for phrase in (*phrases, *ordinary)}
    while len(labels) < count:
        labels.add(" ".join(chance.sample(ordinary, 2)).capitalize())
    with TemporaryDirectory() as folder:
        lines = (f'<{phrase_iri(PREFIXES["dbr"], each)}> <{PREFIXES["rdfs"]}label> "{each}"@en .\n' for each in labels)
        (dump := Path(folder, "labels.nt")).write_text("".join(lines), "utf-8")
        dataset = KBox().install("empty-labels", dump)
    try:
        yield dataset.name
    finally:
        KBox().remove(dataset.name)


def as_shipped(judged, names):
    with KBox().open(*names) as graph:
        linker = Linker(graph)
        return measure(judged, links({str(each.id): linker.link(each.text) for each in judged}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents")
    parser.add_argument("--kb", default="")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--run", type=Path, help="write the held-out links here, as `kbox link` would")
    parser.add_argument("--empty-labels", type=int, help="also measure what so many labels without facts cost")
    arguments = parser.parse_args()
    judged = read_judged(arguments.documents)
    names = list(filter(None, arguments.kb.split(",")))
    with KBox().open(*names) as graph:
        linker = Linker(graph)
        documents = [read(graph, linker, document) for document in judged]
        found = held_out(linker, documents)
        print(f"{FOLDS} folds:", measure(judged, links(found)))
        print("right,", calibration(judged, held_out(linker, documents, threshold=0)))
        if arguments.run:
            rows = (
                {"id": key, "entities": [{"iri": iri, "spans": [span]} for iri, *span in each]}
                for key, each in links(found).items()
            )
            arguments.run.write_text("".join(json.dumps(row) + "\n" for row in rows))
        if arguments.write:
            SHIPPED.write_bytes(msgspec.json.format(msgspec.json.encode(fit(documents))) + b"\n")
    if arguments.empty_labels:
        print("as shipped:", as_shipped(judged, names))
        with empty_labels(judged, arguments.empty_labels) as added:
            print("with empty labels:", as_shipped(judged, names and [added, *names]))


if __name__ == "__main__":
    main()
