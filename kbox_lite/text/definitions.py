"""What a sentence says that a thing is."""

import re

from kbox_lite.text.claims import asserted
from kbox_lite.text.tokens import fold, short_name, words

_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_COPULA = re.compile(r"\b(?:is|was|are|were) (?:(?:also|best known as|known as|now) )?(?:an?|the|one of the) ")
_END_OF_DEFINITION = re.compile(
    r"[;:]|\.(?: |$)| (?:who|whose|which|that|where|when|known|best known|famous|noted|born in|based|from|widely"
    r"|considered|regarded|(?:and )?(?:is|was|has|had))\b"
)
_CONJUNCTION = re.compile(r" ?, ?(?:and )?| and | & | ?/ ?| as well as | turned ")
_COMPLEMENT = re.compile(
    r" (?:of|in|for|at|on|with|to|by|during|since|as|under|\w{3,}ed|\w{3,}ing (?:in|for|the|as)) .*"
)
_LEADING_NOISE = re.compile(r"^(?:(?:an?|the|former|retired|professional|also|later|current|sometime|occasional) )+")


def definition(title: str, sentence: str, opens_text: bool = True) -> str:
    """What the sentence says that its subject is: `German-born physicist and teacher`, or nothing.

    It is read from `X is a ...`, from `X, ...`, or, where it opens a description, from a bare phrase.
    """
    whole = " ".join(_BRACKETS.sub("", sentence).split())
    text = asserted(whole)
    name = short_name(title)
    if copula := _COPULA.search(text):
        is_short = copula.start() < len(name) + 30
        if not (opens_text or (is_short and set(words(text[: copula.start()])) & set(words(name)[-2:]))):
            return ""
        phrase = text[copula.end() :]
    elif text.startswith((f"{name}, ", f"{name} , ")):
        phrase = text[len(name) :].lstrip(" ,")
    elif opens_text and len(whole) < 150 and fold(name) not in fold(whole):
        phrase = text
    else:
        return ""
    return _END_OF_DEFINITION.split(phrase, 1)[0].strip(" ,")


def kinds(definition: str) -> list[str]:
    """The noun phrases of a definition, in order and in lower case: `german-born physicist`, `teacher`."""
    phrases = (_COMPLEMENT.sub("", phrase) for phrase in _CONJUNCTION.split(definition.lower()))
    return [kind for phrase in phrases if (kind := _LEADING_NOISE.sub("", phrase).strip()) and kind.count(" ") < 6]
