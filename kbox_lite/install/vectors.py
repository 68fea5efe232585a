"""Word vectors, trained here or read from a word2vec file, stored as an array that can be memory-mapped."""

import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from sqlalchemy import Engine

from kbox_lite import tables
from kbox_lite.dataset import VECTORS
from kbox_lite.errors import InputError
from kbox_lite.install.database import fill_with_rows
from kbox_lite.install.members import Member
from kbox_lite.machine import cores
from kbox_lite.progress import Progress
from kbox_lite.sentences import MARK
from kbox_lite.text import words

WINDOW, MINIMUM_COUNT = 10, 3  # as in Catsear
MAX_WORDS = 1_500_000  # training takes 8 bytes a dimension for each

Texts = Iterable[tuple[str, str]]  # a title, and a sentence about it


def read_word2vec(member: Member, scratch: Path) -> KeyedVectors:
    """The text or binary format of word2vec and fastText, or GloVe's, which has no header."""
    first, _, rest = member.stream.peek()[:4096].partition(b"\n")
    has_header = re.fullmatch(rb"\s*\d+ \d+\s*", first) is not None
    is_binary = has_header and not re.match(rb"\S+ -?\d[\d.eE+-]*\s", rest)
    path = scratch / "word2vec"  # gensim reads only from a path
    with path.open("wb") as file:
        shutil.copyfileobj(member.stream, file)
    try:
        return KeyedVectors.load_word2vec_format(
            str(path), binary=is_binary, no_header=not has_header, unicode_errors="replace"
        )
    except (ValueError, TypeError, IndexError, EOFError, MemoryError) as error:
        raise InputError(f"{member.name} is not a word2vec file ({error}): check the file, and --kind") from error


def train_skip_gram(texts: Texts, dimensions: int, epochs: int, scratch: Path, progress: Progress) -> KeyedVectors:
    """Trains from a file of tokens, since gensim keeps all cores busy only when it reads the file itself."""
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
    return model.wv


def store_vectors(vectors: KeyedVectors, folder: Path, engine: Engine) -> int:
    np.save(folder / VECTORS, vectors.vectors)
    with engine.connect() as connection:
        rows = ((word, row) for row, word in enumerate(vectors.index_to_key) if word is not None)
        fill_with_rows(connection, tables.words, rows)
    return len(vectors)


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
