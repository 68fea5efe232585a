"""Names as they stand in a sentence."""

import re

QUALIFIER = re.compile(r" \([^()]*\)$")
_TAKES_THE = re.compile(
    r"^(?:United (?:States|Kingdom|Nations|Arab)\b|River |(?:Netherlands|Philippines|Bahamas|Maldives|Taliban"
    r"|Caribbean)$)"
    r"|^(?:[\w'’.-]+ ){0,3}(?:Republic|Kingdom|University|Battle|Siege|Treaty|Gulf|Strait|Sea|Department"
    r"|Ministry|Senate"
    r"|Parliament|House|Court|Council|Church|Bank|Party|Army|Forces|Government|Museum|Institute|Order) of "
    r"|^\w.* (?:Union|Republic|Empire|Party|Senate|Congress|Parliament|Assembly|Council|Commission|Committee"
    r"|Court|Agency"
    r"|Administration|Organi[sz]ation|Association|Federation|League|Cup|Championships?|Olympics|Games|Army"
    r"|Navy|Force|Corps"
    r"|Ocean|Sea|Gulf|Islands|Peninsula|Strip|River|War|Revolution|Crisis|Prize|Award|Medal|Telescope|Space Station"
    r"|language|conflict|program|team)$"
)


def in_prose(label: str, *, qualified: bool = False) -> str:
    """With its article, if it takes one. `qualified` keeps what tells it from its namesakes: `Georgia (U.S. state)`."""
    name = QUALIFIER.sub("", label)
    takes_the = _TAKES_THE.search(name) and not name.startswith("The ")
    return "the " * bool(takes_the) + (label if qualified else name)


def possessive(name: str) -> str:
    return f"{name}'" if re.search(r"[^aiousy]s$", name) else f"{name}'s"


def capitalised(sentence: str) -> str:
    """`iPhone` and `eBay` stay as they are."""
    return sentence[:1].upper() + sentence[1:] if sentence.partition(" ")[0].islower() else sentence
