"""Word vectors, trained here or read from a word2vec file, stored as an array that can be memory-mapped."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from kbox_lite.errors import InputError, KBoxError
from kbox_lite.install.fetch.archives import Member
from kbox_lite.install.intake import Intake
from kbox_lite.install.kinds.word2vec import read_batches
from kbox_lite.install.plan import VECTOR_SUFFIXES
from kbox_lite.progress import Progress
from kbox_lite.storage.dataset import TABLES, VECTORS
from kbox_lite.storage.kept_tables import WORDS
from kbox_lite.storage.workbench import Workbench
from kbox_lite.system.machine import cores
from kbox_lite.text.sentences import MARK
from kbox_lite.text.tokens import words

WINDOW, MINIMUM_COUNT = 10, 3  # as in Catsear
MAX_WORDS = 1_500_000  # training takes 8 bytes a dimension for each

Texts = Iterable[tuple[str, str]]  # a title, and a sentence about it


class WordVectors(NamedTuple):
    words: list[str]
    matrix: Path  # in NumPy's format, with a row for each word


def load(intake: Intake) -> None:
    def take(member: Member) -> None:
        if intake.counts.vectors:
            raise InputError(f"{member.name} is a second file of vectors: install each under a name of its own")
        intake.counts.vectors = store_vectors(read_word2vec(member, intake.bench.scratch), intake.folder, intake.bench)

    intake.read_named((*VECTOR_SUFFIXES, ".txt"), take)


def read_word2vec(member: Member, scratch: Path) -> WordVectors:
    """Writes the rows as they come, so that memory holds only the words."""
    vectors = WordVectors([], scratch / VECTORS)
    with vectors.matrix.open("wb") as file:
        for batch, matrix in read_batches(member.stream, member.name):
            if not vectors.words:
                _write_header(file, 0, matrix.shape[1])
            vectors.words.extend(batch)
            file.write(matrix.tobytes())
        file.seek(0)
        _write_header(file, len(vectors.words), matrix.shape[1])
    return vectors


def _write_header(file: IO[bytes], rows: int, dimensions: int) -> None:
    """NumPy pads it so that its length does not depend on the number of rows."""
    np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (rows, dimensions)})


def train_skip_gram(texts: Texts, dimensions: int, epochs: int, scratch: Path, progress: Progress) -> WordVectors:
    """Trains from a file of tokens, since gensim keeps all cores busy only when it reads the file itself."""
    try:
        from gensim.models import Word2Vec
    except ImportError as error:
        raise KBoxError(
            "training vectors needs gensim, which has no wheel for Python 3.14 or Windows on Arm: "
            "run `pip install gensim` where it has one, or install ready-made vectors with --kind vectors"
        ) from error
    corpus = scratch / "tokens.txt"
    with progress.step("Tokenising"), corpus.open("w", encoding="utf-8") as file:
        file.writelines(" ".join(_tokens(title, text)) + "\n" for title, text in texts)
    model = Word2Vec(
        vector_size=dimensions,
        window=WINDOW,
        min_count=MINIMUM_COUNT,
        max_final_vocab=MAX_WORDS,
        sg=1,
        workers=cores(),
    )
    with progress.step("Counting words"):
        model.build_vocab(corpus_file=str(corpus))
    if not len(model.wv):
        raise InputError(f"no word occurs {MINIMUM_COUNT} times: train on a corpus, or on a graph with abstracts")
    rates = np.linspace(model.alpha, model.min_alpha, epochs + 1)
    for epoch in range(epochs):
        with progress.step(f"Training, pass {epoch + 1} of {epochs}"):
            model.train(
                corpus_file=str(corpus),
                total_words=model.corpus_total_words,
                epochs=1,
                start_alpha=rates[epoch],
                end_alpha=rates[epoch + 1],
            )
    np.save(scratch / VECTORS, model.wv.vectors)
    return WordVectors(model.wv.index_to_key, scratch / VECTORS)


def store_vectors(vectors: WordVectors, folder: Path, bench: Workbench) -> int:
    """Returns the number of words. One that is listed twice keeps its first vector."""
    shutil.move(vectors.matrix, folder / VECTORS)
    rows: dict[str, int] = {}
    for row, word in enumerate(vectors.words):
        rows.setdefault(word, row)
    count = len(rows)
    for word in [word for word in rows if " " in word]:  # entities are looked up as `Their_Title`
        rows.setdefault(word.replace(" ", "_"), rows[word])
    bench.append(WORDS, rows.items())
    with bench.writing(folder / TABLES):
        bench.fill(WORDS, "FROM words", drop="words")
    return count


def _tokens(title: str, text: str) -> Iterator[str]:
    """Words in lower case, and entities as `Their_Title`."""
    pieces = MARK.split(text)  # text, title, mention, text, ...
    if len(pieces) > 1 or not title:
        for at in range(0, len(pieces), 3):
            yield from words(pieces[at])
            yield from pieces[at + 1 : at + 2]
        return
    # Unmarked text is about its title throughout, so the title stands within a window of every word.
    entity, tokens = "_".join(title.split()), words(text)
    for at in range(0, len(tokens), WINDOW):
        yield entity
        yield from tokens[at : at + WINDOW]
    yield entity
