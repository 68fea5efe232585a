"""What a sentence denies, supposes or only reports, as against what it asserts.

A cue word opens a stretch of doubt, which runs to the end of its clause, as in NegEx (Chapman et al., 2001).
"""

import re
from typing import Literal, NamedTuple

Stance = Literal["asserted", "denied", "supposed", "reported"]

_FINITE = r"(?:is|was|are|were|has|had|have|did|does|will|would|became|won|wrote|took|made|led|left|[a-z]{2,}ed)\b"
_CLAUSE = rf"(?:(?:he|she|it|they|there|we|I)\b|(?:(?:the|his|her|their) [\w-]+ |(?:[A-Z][\w.'’-]* ){{1,4}}){_FINITE})"
_REPORTING = (
    r"claim(?:s|ed|ing)?|alleg(?:es?|ed|ing|ations?)|report(?:s|ed)?|assert(?:s|ed|ions?)?|argu(?:es?|ed|ing)"
    r"|believ(?:es?|ed|ing)|beliefs?|suggest(?:s|ed|ing|ions?)?|speculat(?:es?|ed|ion)|suspect(?:s|ed)?"
    r"|insist(?:s|ed)?|rumou?r(?:s|ed)?|thinks?|thought|contend(?:s|ed)?|maintain(?:s|ed)|pretend(?:s|ed)?"
    r"|stat(?:ed|ing)|states(?= that)|wr[io]tes?(?= that)|testified|fear(?:s|ed)?|assum(?:es?|ed)|predict(?:s|ed)?"
    r"|warn(?:s|ed)?|boast(?:s|ed)|myths?|hoax|theory|story|lied?|misconception|accusations?|doubt(?:s|ed)"
    r"|dream(?:s|ed|t)|impl(?:y|ies|ied)"
)
_CUES = {
    "denied": r"(?i:\bnot\b(?![- ](?:only|just|merely|least|until|for-profit|long|far)\b)|n['’]t\b|\bcannot\b)"
    r"|\b(?:never|[Nn]either|nor|[Nn]one of|[Nn]obody|rather than|[Ii]nstead of|den(?:y|ies|ied|ying)"
    r"|(?:fail|refus|declin)(?:e?s|ed|ing) to|(?:false|untrue|disproved|refuted|debunked) that|mistaken for)\b"
    r"|(?:\bno|^No|^Never) (?!fewer|less|more than|doubt|later|\d)",
    "supposed": r"\b(?:may|might|could|would(?! (?:later|eventually|go on|then|become))|possibly|probably|whether"
    r"|[Pp]erhaps(?! (?:best|most|the (?:best|most)))|[Mm]aybe|(?:un)?likely (?:to|that)|possible that"
    r"|(?:want|hop|plan|plann|intend|wish|aspir|tri|attempt|threaten"
    r"|expect|suppos)(?:e?s|ed|ing) to)\b",
    "reported": rf"\b(?:{_REPORTING})(?= that\b| to (?:have|be)\b| {_CLAUSE}|[:,]? [\"“])"
    r"|\b(?:says?|said|saying|told(?= (?:\w+ ){1,3}that\b)|(?:[Aa]lleged|[Rr]eported|[Ss]upposed|[Pp]urported"
    r"|[Rr]eputed|[Aa]pparent|false|wrong|mistaken|erroneous|incorrect)ly|alleged|purported|rumou?red|accus(?:es?|ed|ing)"
    r"|suspected of|charged with|posed as)\b",
}
# These put the whole sentence in doubt, on both sides of the cue.
_FRAMES = {
    "denied": r"\b(?:is|was|are|were|proved|turned out to be) (?:false|untrue|unfounded|a (?:myth|hoax|lie))\W*$",
    "supposed": r"(?<!as )(?<!ven )\b(?:[Ii]f(?! not\b| any\b)|[Uu]nless)\b|^(?:Suppos(?:e|ing)|Imagine|Assuming)\b"
    r"|^(?:Had|Should|Were) \w|\?\W*$",
    "reported": r"\b[Aa]ccording to\b|\b(?:[Ll]egend|[Rr]umou?r) has it\b"
    r"|,[\"”]? (?:[\w.'’-]+ ){0,4}(?:says?|said|claim(?:s|ed)?|alleged?|reported|believed?)"
    r"(?: [A-Z][\w.-]*){0,3} ?[.,]",
}
_CUE, _FRAME = (
    re.compile(
        r"(?:(?<!\w)|(?=n['’]t|[,?]))(?:{})".format("|".join(f"(?P<{name}>{cues})" for name, cues in table.items()))
    )
    for table in (_CUES, _FRAMES)
)
_END_OF_SENTENCE = re.compile(r";|,? but\b|$")
_END_OF_CLAUSE = re.compile(
    rf";|\)|,? (?:but|although|though|because|while|whereas|yet|until)\b|, (?:which|who|where)\b|,? and {_FINITE}"
    rf"|(?:,? and|,) {_CLAUSE}|, {_FINITE}|$"
)
_SPACE = re.compile(r"[^\S ]")
_EMBEDDING = re.compile(r"\bthat\b")


class Doubt(NamedTuple):
    start: int
    end: int
    stance: Stance


def doubts(sentence: str) -> list[Doubt]:
    """The stretches that the sentence does not assert, in order."""
    sentence = _SPACE.sub(" ", sentence)
    if frame := _FRAME.search(sentence):
        return [Doubt(0, len(sentence), _stance(frame))]
    found: list[Doubt] = []
    while cue := _CUE.search(sentence, found[-1].end if found else 0):
        end = _first(_END_OF_CLAUSE, sentence, cue.end())
        if cue.lastgroup == "reported" or _EMBEDDING.search(sentence, cue.start(), end):
            end = _first(_END_OF_SENTENCE, sentence, cue.end())  # all that follows `that` is in doubt
        found.append(Doubt(cue.start(), end, _stance(cue)))
    return found


def asserted(sentence: str) -> str:
    """The sentence without its stretches of doubt. A semicolon stands for each, so that no new phrase arises."""
    for doubt in reversed(doubts(sentence)):
        sentence = f"{sentence[: doubt.start].rstrip()}; {sentence[doubt.end :].lstrip(' ,;')}".strip("; ")
    return sentence


def is_plain(sentence: str) -> bool:
    """Whether it can be quoted as a fact: it reports and supposes nothing, and at most denies something outright."""
    return all(
        doubt.stance == "denied"
        and not re.search(r"\b(?:that|den\w+|false|untrue)\b", sentence[doubt.start : doubt.end])
        for doubt in doubts(sentence)
    )


def _first(pattern: re.Pattern[str], text: str, start: int) -> int:
    return next(pattern.finditer(text, start)).start()


def _stance(cue: re.Match[str]) -> Stance:
    return "denied" if cue["denied"] else "supposed" if cue["supposed"] else "reported"
