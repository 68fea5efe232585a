"""The tables that are part of a dataset's data, since its store cannot give them back."""

from typing import NamedTuple

from kbox_lite.storage.table import Table


class Sentence(NamedTuple):
    key: str
    title: str
    position: int
    text: str


class Word(NamedTuple):
    word: str
    row: int  # of the array of vectors


class ConceptCount(NamedTuple):
    instance: str
    concept: str
    count: int  # type: ignore[assignment]
    weight: int


class RatedTriple(NamedTuple):
    """`merit`, up to 1, is its chance to be worth reading."""

    subject: str
    relation: str
    object: str
    merit: float


SENTENCES = Table("passages", Sentence, searchable=True)
WORDS = Table("words", Word, searchable=True)
CONCEPTS = Table("concepts", ConceptCount, searchable=True)
RATED_TRIPLES = Table("open_triples", RatedTriple)
