"""Who or what an entity is, in one clean sentence."""

import re

from kbox_lite.text.claims import is_plain
from kbox_lite.text.sentences import unmarked
from kbox_lite.text.tokens import short_name, words
from ranker.wording.names import QUALIFIER, capitalised, in_prose
from ranker.wording.sorts import Sort
from ranker.wording.tidying import finished, has_debris, shortened, tidy

_LONGEST_DESCRIPTION = 20  # words
_COPULA = re.compile(r" (?:is|was|are|were|has been|served as|refers to) ")
_OTHER_NAMES = re.compile(
    r",| [–—]| (?:or|officially|also|often|commonly|usually|formerly|formally|better|sometimes|known|IPA"
    r"|listen|pronounced)\b"
)
_NO_MERE_NAME = re.compile(r"\b(?:who|which|that|and (?:its|his|her))\b|['’]s [a-z]")
_VERB = re.compile(r"\b(?:has|had|became|won|wrote|took|led|made|began|[a-z]{2,}ed|he|she|it|they)\b", re.IGNORECASE)
_YEARS = re.compile(
    r"\([^()]*?(?:\bborn\b[^();]*?(?P<born>\d{4})|(?P<start>\d{4})[^();]{0,30}?[–—-][^();]{0,30}?(?P<end>\d{4}))"
)


def as_definition(label: str, sort: Sort, opening: str) -> str | None:
    """`Ann Lee (born 1950) is a poet.` from a page's first sentence, or `Ann Lee: poet.` from a bare description."""
    text = tidy(opening)
    if copula := _COPULA.search(text):
        name = _name(label, sort, text[: copula.start()])
        life = _life(opening) if sort is Sort.PERSON else ""
        return finished(shortened(name + life + text[copula.start() :])) if name else None
    bare = re.sub(rf"^(?:{re.escape(label)}|{re.escape(short_name(label))})[,:] ", "", text)
    is_sentence = bare == text and text.endswith(".") and (_VERB.search(text) or short_name(label) in text)
    if is_sentence or has_debris(bare) or not is_plain(bare) or not 0 < len(words(bare)) <= _LONGEST_DESCRIPTION:
        return None
    # A description has no tense, and whether it takes `a` or `the` would be a guess.
    return f"{capitalised(QUALIFIER.sub('', label))}: {bare.rstrip('.')}."


def _name(label: str, sort: Sort, subject: str) -> str | None:
    """One name in place of all those that the sentence gives, if they are the entity's."""
    own, first = set(words(short_name(label))), _OTHER_NAMES.split(subject, 1)[0]
    initials = "".join(word[0] for word in first.split() if word[0].isupper())
    if initials == label:
        return first
    is_other = len(first.split()) > len(own) + 5 or _NO_MERE_NAME.search(subject.replace(short_name(label), ""))
    if is_other or own.isdisjoint(words(subject) + [word.removesuffix("s") for word in words(first)]):
        return None
    is_replaced = sort in (Sort.PERSON, Sort.COUNTRY) or (own.isdisjoint(words(first)) and own <= set(words(subject)))
    return in_prose(label) if is_replaced else first


def _life(opening: str) -> str:
    if years := _YEARS.search(unmarked(opening)):
        return f" ({years['start']}–{years['end']})" if years["start"] else f" (born {years['born']})"
    return ""
