"""Part-of-speech tags and noun phrases, from the tagger and chunker that TextBlob bundles."""

import re
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, NamedTuple

from kbox_lite.text.sentences import ABBREVIATION

_TOKEN = re.compile(
    rf"(?:[A-Za-z]\.){{2,}}|\b(?:[A-Z]|{ABBREVIATION})\.(?=[ ,])"
    r"|\w+(?=n['’]t\b)|n['’]t\b|['’](?:s|re|ve|ll|d)\b"
    r"|\d+(?:[.,:]\d+)+|\w+(?:(?:[-&]|['’](?!s\b|re\b|ve\b|ll\b|d\b))\w+)*|``|''|\S"
)
_AUXILIARIES = frozenset("am is are was were be been being has have had having".split())  # noqa: SIM905
_SUBJECT_PRONOUNS = frozenset(("he", "she", "it", "they", "we", "i", "who", "which"))


class Token(NamedTuple):
    text: str
    start: int
    end: int
    tag: str
    chunk: str


def tag(text: str, start: int, end: int) -> list[Token]:
    """The tokens of the sentence `text[start:end]`."""
    library, lexicon = _textblob()
    found = list(_TOKEN.finditer(text, start, end))
    tagged = library.find_tags([token[0].replace("’", "'") for token in found], lexicon)
    _correct(tagged)
    chunked = library.find_chunks(tagged)
    return [Token(token[0], *token.span(), tag, chunk) for token, (_, tag, chunk) in zip(found, chunked, strict=True)]


def is_common_word(word: str) -> bool:
    """Whether the word is English in lower case too, as `Rice` and `Turkey` are and `Iraq` is not."""
    tag = _textblob()[1].get(word.lower(), "NNP")
    return not tag.startswith("NNP") and (tag not in ("NN", "FW") or word.lower() in everyday_words())


def is_name_word(word: str) -> bool:
    """Whether the word is known as a name, as `Turkey` is and `Likely` is not."""
    return bool(_textblob()[1].get(word, "").startswith("NNP"))


def usual_tag(word: str) -> str:
    """Nothing for a word that the lexicon lacks."""
    return _textblob()[1].get(word, "")


def is_verb(word: str) -> bool:
    """In a form that can follow a name: `wrote` or `owns`, not `own`."""
    return _textblob()[1].get(word) in ("VBD", "VBN", "VBZ")


def _correct(tagged: list[list[str]]) -> None:
    """The tagger gives each word its commonest tag. These are the contexts in which that is most often wrong."""
    before = ["", ""]
    for at, token in enumerate(tagged):
        word, tag = token
        after = tagged[at + 1][1] if at + 1 < len(tagged) else ""
        if word[0].isupper() and at and tag[:2] in ("NN", "VB") and tag[:3] != "NNP":
            token[1] = "NNP"
        elif not word[0].isalnum() and tag[:2] in ("NN", "VB", "JJ"):
            token[1] = "SYM"
        elif (
            tag[:2] == "VB"
            and before[1] in ("DT", "PRP$", "POS")
            and before[0].lower() not in ("this", "that", "these")
        ):
            token[1] = "JJ" if after[:2] in ("NN", "JJ") else "NN"
        elif tag in ("VB", "VBP") and before[1] in ("JJ", "IN") and word not in _AUXILIARIES:
            token[1] = "NN"
        elif tag == "NN" and (before[1] == "MD" or (before[1] == "TO" and after in ("DT", "PRP$", "PRP"))):
            token[1] = "VB"
        elif (tag in ("NN", "NNS") and before[0].lower() in _SUBJECT_PRONOUNS) or (
            tag == "NNS" and before[1][:2] == "NN" and after in ("DT", "PRP$")
        ):
            token[1] = "VBZ"
        elif tag == "VBD" and before[0] in _AUXILIARIES:
            token[1] = "VBN"
        elif tag in ("VBN", "VBG") and before[1] in ("JJ", "IN", "CD") and after[:2] == "NN":
            token[1] = "JJ"
        if token[1] != "RB":
            before = token


@cache
def everyday_words() -> dict[str, int]:
    """The speller's words, with their counts in a million. The tagger's lexicon also has rarities such as `lima`."""
    lines = (_folder() / "en" / "en-spelling.txt").read_text("utf-8").splitlines()
    return {word: int(count) for word, count in (line.split() for line in lines if not line.startswith(";"))}


def _folder() -> Path:
    package = find_spec("textblob")
    assert package and package.origin
    return Path(package.origin).parent


@cache
def _textblob() -> tuple[Any, dict[str, str]]:
    """The tagger's module alone: importing the package brings in NLTK, which takes two seconds and is not used."""
    folder = _folder()
    spec = spec_from_file_location("_textblob_text", folder / "_text.py")
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    lexicon = module.Lexicon(path=str(folder / "en" / "en-lexicon.txt"))
    lexicon.load()
    return module, dict(lexicon)
