"""A page's sentence, made to stand alone: what refers to the page's subject becomes its name."""

import re
from collections.abc import Iterator

from kbox_lite.extraction.tagger import usual_tag
from kbox_lite.text.sentences import MARK
from kbox_lite.text.tokens import short_name, stem_set, stems
from ranker.wording.names import QUALIFIER, capitalised, in_prose, possessive
from ranker.wording.sorts import Sort
from ranker.wording.tidying import finished, shortened, tidy

OPENS_WITH_PRONOUN = re.compile(r"(?:\[[^|]*\|)?(?:He|She|His|Her|Its?)\b")

_CONNECTIVE = re.compile(
    r"^(?:(?:However|Nevertheless|Nonetheless|Moreover|Furthermore|Additionally|Meanwhile|Indeed|Also|Thus|Therefore"
    r"|Consequently|In addition|In fact|In particular|For example|For instance|As a result|In contrast|Similarly"
    r"|On the other hand|Finally|Overall|Still), |(?:But|And|Yet|Thus|Also(?= [io]n )|Finally) )"
    r"|(?:, (?:however|therefore|too),| (?:thus|(?<!, )also(?! known| called)))(?= )"
)
_PERSONAL = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|him)\b")
_PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|him|[Ii]ts?|[Tt]hey|[Tt]heir|them)\b")
_EMPTY_IT = re.compile(r"[Ii]t (?:is|was|has been|seems|appears) (?:\w+ ){1,3}(?:that|to|whether)\b")
_SOMEONE = re.compile(r"[A-Z]\w+ [A-Z]|(?<=.) [A-Z]\w+ [a-z]+ed\b|^[A-Z]\w+ [a-z]+ed\b")
_IN_NEED_OF_CONTEXT = re.compile(
    r"\b(?:[Tt]h(?:is(?! day)|ese)|[Tt]hose(?! (?:who|of|with|in|that)\b)|(?<!as )[Ss]uch(?! as)|[Ww]e|[Oo]ur"
    r"|[Yy]ou|[Hh]ere"
    r"|[Tt]he (?:latter|former(?= (?:is|was|has|had)\b|[,.])|same|following|next|previous|above|rest)"
    r"|[Tt]hat (?:year|time|day|month|season|period|point|same|action)|[Aa]t the time(?! of)|[Tt]hereafter"
    r"|(?:years?|months?|weeks?|days?) (?:later|earlier)|[Aa]fterwards?|(?<!the )then|similarly|there(?=[,.]))\b"
    r"|^That\b|^(?:Then|Later|Soon|Next|Instead|Others?|Another|Both|Each|Again|Eventually|Subsequently|While there)\b"
    r"(?! (?:of )?(?:the )?[A-Z])"
)
_AUXILIARY = re.compile(r"\b(?:is|was|are|were|has|had|have)\b")
_BARE_DEFINITE = re.compile(
    r"(?:^|^[^,]{0,40}, )[Tt]he ((?:[a-z-]+ ){1,2}?)(?:is|was|are|were|has|had|have|[a-z]+ed)\b"
)
_GENERIC_NOUNS = {
    Sort.COUNTRY: "country nation",
    Sort.PLACE: "city town state province island river region",
    Sort.ORGANISATION: "company corporation firm airline bank club team band party organization organisation agency",
}


class Subject:
    """Of a page, whose first sentence is `opening`."""

    def __init__(self, label: str, sort: Sort, opening: str) -> None:
        self._label, self._sort, self._opening = label, sort, tidy(opening)
        self._name, self._short = in_prose(label), short_name(label)
        parts = self._short.split() or [label]
        self._surname = parts[-1]
        self._head = (self._short.partition(" of ")[0].split() or parts)[-1]
        self._initials = "".join(part[0] for part in parts if part[0].isupper()) if len(parts) > 1 else ""

    def standing_alone(self, sentence: str, previous: str) -> str | None:
        """Nothing, if it leans on what came before. One that does not name the subject gets it as a heading.

        `previous` is the last sentence before it that does not open with a pronoun.
        """
        marks = [mark for mark in MARK.finditer(sentence) if _PRONOUN.fullmatch(mark[2])]
        if any(mark[1].replace("_", " ") != self._label for mark in marks):
            return None
        text = capitalised(_CONNECTIVE.sub("", tidy(sentence)))
        text = shortened(self._named(text, self._short if marks else tidy(previous)))
        if _IN_NEED_OF_CONTEXT.search(text) or not _has_verb(text) or self._dangles(text):
            return None
        has_initials = len(self._initials) > 1 and re.search(rf"\b{re.escape(self._initials)}\b", text)
        is_full_name = self._sort is Sort.PERSON and stem_set(self._short) <= stem_set(text[:60])
        is_named = has_initials or is_full_name or " ".join(stems(self._short)) in " ".join(stems(text))
        if (definite := _BARE_DEFINITE.match(text)) and stem_set(self._short).isdisjoint(stem_set(definite[0])):
            return None  # `The attack failed`: which one?
        if not (whole := finished(text)) or is_named:
            return whole
        return None if self._sort is Sort.PERSON else f"{capitalised(QUALIFIER.sub('', self._label))}: {whole}"

    def _dangles(self, text: str) -> bool:
        """Whether its first pronoun has nothing in the sentence to stand for."""
        if not (pronoun := _PRONOUN.search(text)):
            return False
        before, after = text[: pronoun.start()], text[pronoun.end() :]
        if "," not in before and re.match(rf"[^,]*, {re.escape(self._name)}", after):
            return False  # During her reign, Victoria ...
        if _PERSONAL.fullmatch(pronoun[0]):
            return not (self._surname in before if self._sort is Sort.PERSON else _SOMEONE.search(before))
        is_fronted = before.endswith(", ") and before.count(", ") == 1 and not _AUXILIARY.search(before)
        return is_fronted or not (_has_verb(before) or self._short in before)

    def _named(self, text: str, previous: str) -> str:
        references = self._of_person(text, previous) if self._sort is Sort.PERSON else self._of_thing(text, previous)
        first = min(filter(None, references), key=re.Match.start, default=None)
        if first is None or -1 < text.lower().find(self._short.lower()) < first.end():
            return text
        following = text[first.end() :]
        is_object = re.match(r"[,.]| (?:to|as|in|an?|the|for) ", following)
        owns = first[0].lower() in ("his", "its") or (first[0].lower() == "her" and not is_object)
        return capitalised(text[: first.start()] + (possessive(self._name) if owns else self._name) + following)

    def _of_person(self, text: str, previous: str) -> Iterator[re.Match[str] | None]:
        surname = re.escape(self._surname)
        alone = re.search(rf"(?<![\w-]){surname}\b(?![ -][A-Z]| v\.)", text)
        if alone and not re.search(
            r'(?:(?<!^)[A-Z][\w.]*"?|^(?!In |As |When |After |While )[A-Z][\w.]*|the|de|van|von|al|bin) $',
            text[: alone.start()],
        ):
            yield alone
        if (pronoun := _PERSONAL.search(text)) and self._surname in previous[:80]:
            # In `To save his throne, he fled`, the name goes where the subject is.
            if pronoun.start() and "," not in text[: pronoun.start()]:
                pronoun = re.search(r"(?<=, )s?he\b", text[: text.find(", ") + 6]) or pronoun
            is_named_later = pronoun.start() and re.search(rf", (?:\w+ )?{surname}\b", text)
            if not is_named_later and not _SOMEONE.search(text[: pronoun.start()]):
                yield pronoun

    def _of_thing(self, text: str, previous: str) -> Iterator[re.Match[str] | None]:
        if self._name.startswith("the ") and self._head != self._short:
            yield re.search(rf"\b[Tt]he {re.escape(self._head)}\b(?! of| [A-Z])", text)
        nouns = _GENERIC_NOUNS.get(self._sort, "").split()
        if nouns := [noun for noun in nouns if noun in self._opening.split() or noun == "country"]:
            yield re.search(rf"\b[Tt]he (?:{'|'.join(nouns)})(?=['’]s|[,.]| (?:is|was|has|had|[a-z]+ed)\b)", text)
        names = "|".join(re.escape(name) for name in (self._short, self._initials, *nouns) if name)
        was_subject = previous == self._opening or re.match(
            rf"(?:The |An? )?(?:{names})(?:,| (?!and |or |of )[a-z]+ )", previous
        )
        if was_subject and not _EMPTY_IT.search(text):
            pronoun = re.search(r"^Its?\b|(?<=, )it\b", text)
            yield (
                pronoun
                if pronoun and text.count(", ", 0, pronoun.start()) < 3 and not _SOMEONE.search(text[: pronoun.start()])
                else None
            )


def _has_verb(text: str) -> bool:
    """A caption has none. The lexicon takes `borders` for a noun, so a plural before an article counts too."""
    words = re.findall(r"\b[a-z]+\b", text)
    is_finite = any(
        usual_tag(word) in ("VBD", "VBN", "VBZ", "VBP", "VB", "MD") or word.endswith("ed") for word in words
    )
    return is_finite or bool(re.search(r"[A-Z]\w+ [a-z]+s (?:the|an?|[A-Z\d]|to|for|in|on|at|with|from|about)", text))
