"""Full text, by tantivy: each entity's names and abstracts, or each page of a corpus; and a graph's strings."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from kbox_lite.errors import KBoxError
from kbox_lite.indexes.cache import Index, Site, readable
from kbox_lite.indexes.links import LINKS
from kbox_lite.indexes.triples import TRIPLES, with_role
from kbox_lite.rdf.terms import is_english, title
from kbox_lite.rdf.vocabulary import Role
from kbox_lite.storage.dataset import Dataset
from kbox_lite.storage.manifest import Kind
from kbox_lite.system.machine import cores
from kbox_lite.text.sentences import unmarked
from kbox_lite.text.tokens import STOP_WORDS

PAGE_SENTENCES = 300  # of a corpus's page; the WSDM Cup has 68,000 about one person
_FIELDS = ("text", "names")
_BOTH_FIELDS = 0.3  # a word counts once, and a little more if the names and the text both have it
_PROMINENCE = 2.0  # the most linked entity scores this many times more than one with no links
_FEW_PAGES = 2000
_WRITER_BYTES = 256 << 20


class Page(NamedTuple):
    """`key` is an entity's IRI, or the title of a corpus's page."""

    key: str
    score: float
    source: str


class _Searchable:
    stems: bool

    def __init__(self, folder: Path, dataset: Dataset) -> None:
        self.tantivy, self._source = _tantivy(), dataset.name
        with readable(dataset):
            index = self.tantivy.Index.open(str(folder))
            index.config_reader("manual")
            self.schema, self.searcher = index.schema, index.searcher()
        self.terms = _analyzer(self.stems).analyze


class Pages(_Searchable):
    """Words are given as they are written, and stemmed here."""

    stems = True

    def __len__(self) -> int:
        return int(self.searcher.num_docs)

    def frequency(self, word: str) -> int:
        """How many texts have it."""
        return min((self.searcher.doc_freq("text", term) for term in self.terms(word)), default=len(self))

    def search(self, words: Mapping[str, float], limit: int) -> list[Page]:
        """BM25 for any of the weighted words."""
        weights = {term: weight for word, weight in words.items() for term in self.terms(word)}
        return self._best([self._clause(term, (weight, weight)) for term, weight in weights.items()], limit)

    def search_all(self, words: Iterable[str], limit: int, among: Sequence["Pages"]) -> list[Page]:
        """As a person searches: a text that lacks a word scores less, and one about a prominent entity more.

        A small dataset judges a word's rarity `among` all that are searched, or its texts would always lose.
        """
        among = among if len(self) < _FEW_PAGES else [self]
        terms = dict.fromkeys(self.terms(" ".join(words)))
        clauses = [
            self._clause(term, [_rarity(among, "text", term) / _rarity([self], field, term) for field in _FIELDS])
            for term in terms
        ]
        found: dict[str, Page] = {}
        for least in sorted({len(clauses), max(len(clauses) - 1, 1), (len(clauses) + 1) // 2, 1}, reverse=True):
            if clauses and len(found) < limit:
                for page in self._best(clauses, limit, least, "prominence"):
                    found.setdefault(page.key, page._replace(score=page.score * least / len(clauses)))
        return list(found.values())

    def _clause(self, term: str, weights: Sequence[float]) -> tuple[Any, Any]:
        query = self.tantivy.Query
        in_fields = [
            query.boost_query(query.term_query(self.schema, field, term, "freq"), weight)
            for field, weight in zip(_FIELDS, weights, strict=True)
        ]
        return self.tantivy.Occur.Should, query.disjunction_max_query(in_fields, _BOTH_FIELDS)

    def _best(self, clauses: list[Any], limit: int, least: int | None = None, weight: str | None = None) -> list[Page]:
        query = self.tantivy.Query.boolean_query(clauses, least)
        hits = self.searcher.search(query, limit, count=False, weight_by_field=weight).hits
        return [Page(self.searcher.doc(address)["key"][0], score, self._source) for score, address in hits]


class Strings(_Searchable):
    """Each string literal by its exact words, in the field `text`."""

    stems = False

    def ids(self, query: Any) -> list[int]:
        """In the triple table, of all that match a tantivy query."""
        hits = self.searcher.search(query, max(self.searcher.search(query, 1).count, 1)).hits
        return list(self.searcher.fast_field_values("id", [address for _, address in hits]))


def rarity(indexes: Sequence[Pages], word: str) -> float:
    return max((_rarity(indexes, "text", term) for index in indexes[:1] for term in index.terms(word)), default=0)


def _rarity(indexes: Sequence[Pages], field: str, term: str) -> float:
    """BM25's inverse document frequency, as tantivy has it."""
    having = sum(index.searcher.doc_freq(field, term) for index in indexes)
    return math.log(1 + (sum(map(len, indexes)) - having + 0.5) / (having + 0.5))


def has_tantivy() -> bool:
    from importlib.util import find_spec

    return find_spec("tantivy") is not None


def _tantivy() -> Any:
    if not has_tantivy():
        raise KBoxError("full text needs tantivy, which has no wheel for this system: run `pip install tantivy`")
    import tantivy

    return tantivy


def _analyzer(stems: bool) -> Any:
    tantivy = _tantivy()
    steps = tantivy.Filter
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    builder = builder.filter(steps.remove_long(60)).filter(steps.lowercase()).filter(steps.ascii_fold())
    if stems:
        builder = builder.filter(steps.custom_stopword(sorted(STOP_WORDS))).filter(steps.stemmer("english"))
    return builder.build()


def _write(folder: Path, schema: Any, stems: bool, documents: Iterable[dict[str, Any]]) -> None:
    tantivy = _tantivy()
    try:
        index = tantivy.Index(schema, str(folder))
        index.register_tokenizer("words", _analyzer(stems))
        with index.writer(_WRITER_BYTES, min(cores(), 4)) as writer:
            for fields in documents:
                writer.add_document(tantivy.Document.from_dict(fields, schema))
    except ValueError as error:  # tantivy's one kind of error, also for a full disk
        raise OSError(str(error)) from error


def _build_pages(site: Site) -> None:
    fields = _tantivy().SchemaBuilder()
    fields.add_text_field("key", stored=True, tokenizer_name="raw", index_option="basic")
    fields.add_float_field("prominence", fast=True)
    for name in _FIELDS:
        fields.add_text_field(name, tokenizer_name="words", index_option="freq")
    pages = _entities(site) if site.dataset.manifest.kind is Kind.RDF else _articles(site)
    _write(site.folder, fields.build(), True, pages)


def _entities(site: Site) -> Iterator[dict[str, Any]]:
    """Those that are described, or linked. A redirect is neither, and a class's instances do not count as links."""
    bench, naming = site.bench, with_role(site, Role.LABEL, Role.NAME, Role.ALIAS)
    classes = f"SELECT object FROM triples.links WHERE {with_role(site, Role.TYPE, Role.SUBCLASS)}"
    bench.stage(
        "texts",
        f"""SELECT id, if(id IN ({classes}), 0, outgoing + incoming) AS degree, {naming} AS is_name, text, language
            FROM links.entities LEFT JOIN (
                FROM triples.triples WHERE datatype > '' AND ({naming} OR {with_role(site, Role.ABSTRACT)})
            ) ON subject = id
            WHERE id NOT IN (SELECT subject FROM triples.links WHERE {with_role(site, Role.REDIRECT)})""",
    )
    bench.stage("texts", "SELECT nodes.text AS iri, texts.* FROM texts JOIN triples.nodes USING (id)")
    ((most,),) = bench.sql("SELECT coalesce(max(degree), 0) FROM texts")
    rows = bench.stream("SELECT iri, degree, is_name, text, language FROM texts ORDER BY id, text")
    for (iri, degree), group in groupby(rows, itemgetter(0, 1)):
        stated = [(is_name, text, is_english(language)) for _, _, is_name, text, language in group if text]
        names, texts = (_preferred(stated, of_names) for of_names in (True, False))
        if texts or degree:
            prominence = 1 + _PROMINENCE * math.log1p(degree) / math.log(most + 2)
            yield {"key": iri, "names": names or title(iri), "text": texts, "prominence": prominence}


def _preferred(stated: list[tuple[bool, str, bool]], of_names: bool) -> list[str]:
    """The English ones, if there are any, and none that only begins another."""
    own = [(text, english) for is_name, text, english in stated if is_name == of_names]
    texts = [text for text, english in own if english] or [text for text, _ in own]
    return [text for text, later in zip(texts, [*texts[1:], ""], strict=False) if not later.startswith(text)]


def _articles(site: Site) -> Iterator[dict[str, Any]]:
    rows = site.bench.stream(f"SELECT title, text FROM kept.passages WHERE position < {PAGE_SENTENCES} AND title != ''")
    for name, group in groupby(rows, itemgetter(0)):
        page = unmarked(" ".join(text for _, text in group))
        yield {"key": name, "names": name, "text": page, "prominence": 1 + _PROMINENCE / 4}


def _build_strings(site: Site) -> None:
    fields = _tantivy().SchemaBuilder()
    fields.add_integer_field("id", fast=True)
    fields.add_text_field("text", tokenizer_name="words")
    is_string = "language != '' OR ends_with(datatype, 'XMLSchema#string')"
    site.bench.stage("strings", f"SELECT DISTINCT object, text FROM triples.triples WHERE {is_string}")
    rows = site.bench.stream("FROM strings")
    _write(site.folder, fields.build(), False, ({"id": literal, "text": text} for literal, text in rows))


PAGES = Index("pages", 1, (Kind.RDF, Kind.CORPUS), _build_pages, Pages, needs=(TRIPLES, LINKS))
STRINGS = Index("strings", 1, (Kind.RDF,), _build_strings, Strings, needs=(TRIPLES,))
