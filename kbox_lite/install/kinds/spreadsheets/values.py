"""Numbers and dates in cells. A column is read in one style, which its own values must settle."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from functools import partial

Value = tuple[str, str]  # in XSD's spelling, and the name of its datatype
Reader = Callable[[str], Value | None]

MISSING = re.compile(r"(?i)n/?a|n\.a\.|nan|null|none|[-–—?]|#[a-z/0]+[!?]?")
_CODE = re.compile(r"0[0-9]+|[0-9]{19,}")
_WITH_UNIT = re.compile(r"[$€£¥] ?[0-9][0-9.,]*|[0-9][0-9.,]* ?(?:[%$€£¥]|[^\W\d]{1,4})")
_TIME = r"(?:[T ]([0-9]{1,2})(:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?)(?: ?([AaPp])[Mm])?(Z|[-+][0-9]{2}:?[0-9]{2})?)?"
_DATE = re.compile(
    rf"([0-9]{{1,4}}|[A-Za-z]{{3,9}})[-/. ] ?([0-9]{{1,2}}|[A-Za-z]{{3,9}})[-/., ] ?([0-9]{{1,4}}){_TIME}"
)
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: at for at, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
_ENOUGH = 1000  # values, after which a type that reads few of them is given up


def _number_reader(point: str, comma: str) -> Reader:
    grouped = rf"[1-9][0-9]{{0,2}}(?P<mark>[{comma} '’])(?:[0-9]{{2,3}}(?P=mark))*[0-9]{{3}}(?![Ee])"
    pattern = re.compile(rf"[-+−]?(?:0|[1-9]\d*|{grouped}|(?=[{point}]\d))(?:[{point}]\d+)?(?:[Ee][-+]?\d{{1,3}})?")
    plain = str.maketrans({point: ".", "−": "-"} | dict.fromkeys(comma + " '’"))

    def read(text: str) -> Value | None:
        if text.isascii() and text.isdigit() and text[0] != "0" and len(text) < 19:
            return text, "integer"
        text = text if text.isascii() else text.translate(_FULL_WIDTH)
        if text.startswith("(") and text.endswith(")"):  # an accountant's minus
            text = f"-{text[1:-1]}"
        if not (pattern.fullmatch(text) and re.search(r"^\D?\D?\d", text)):
            return None
        number = Decimal(text.translate(plain))
        if number.adjusted() > 17 or int(number.as_tuple().exponent) < -18:  # past the store's decimals
            return str(number), "double"
        return (str(int(number)), "integer") if number == int(number) else (f"{number.normalize():f}", "decimal")

    return read


def _date(text: str, day_first: bool) -> Value | None:
    if not (match := _DATE.fullmatch(text)):
        return None
    first, second, third, hour, minutes, half, zone = match.groups()
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif second.isalpha() or (day_first and first.isdigit()):
        day, month, year = first, second, third
    else:
        month, day, year = first, second, third
    try:
        found = date(int(year) if len(year) == 4 else 0, _MONTHS.get(month.lower()) or int(month), int(day))
        if not hour:
            return found.isoformat(), "date"
        hours = int(hour) % 12 + 12 * (half in "Pp") if half else int(hour)
        return datetime.fromisoformat(f"{found}T{hours:02}{minutes}{zone or ''}").isoformat(), "dateTime"
    except ValueError:
        return None


def _truth(text: str) -> Value | None:
    return (text.lower(), "boolean") if text.lower() in ("true", "false") else None


_TYPES: dict[str, dict[str, Reader]] = {
    "numbers": {"decimal-point": _number_reader(".", ","), "decimal-comma": _number_reader(",", ".")},
    "dates": {"day-first": partial(_date, day_first=True), "month-first": partial(_date, day_first=False)},
    "true or false": {"boolean": _truth},
}
STYLES = [style for styles in _TYPES.values() for style in styles]


def count_in(text: str) -> int | None:
    """A count is whole, which settles what `1,200` and `1.200` mean."""
    values = filter(None, (read(" ".join(text.split())) for read in _TYPES["numbers"].values()))
    return max((int(value) for value, datatype in values if datatype == "integer" and value[0] != "-"), default=None)


@dataclass
class _Tally:
    styles: dict[str, Reader]
    read: int = 0
    unread: str = ""  # an example, as are the next two
    two_ways: str = ""
    only: dict[str, str] = field(default_factory=dict)  # by the one style that reads it


class Evidence:
    """What a column's values say about its type. `style` is the user's word on it."""

    def __init__(self, heading: str, style: str = "") -> None:
        self._heading, self._style = heading, style
        self._tallies = {
            name: _Tally({style: styles[style]} if style else styles)
            for name, styles in _TYPES.items()
            if not style or style in styles
        }
        self.filled = self._missing = 0
        self._code = self._first = ""

    def add(self, cells: Iterable[str]) -> None:
        counts = Counter(filter(None, cells))
        self.filled += counts.total()
        for text, count in counts.items() if self._tallies else ():
            if MISSING.fullmatch(text):
                self._missing += count
                continue
            self._first = self._first or text
            if _CODE.fullmatch(text) and not self._style:
                self._code, self._tallies = text, {}
                return
            for tally in self._tallies.values():
                values = {style: value for style, read in tally.styles.items() if (value := read(text))}
                if not values:
                    tally.unread = tally.unread or text
                    continue
                tally.read += count
                if len(values) < len(tally.styles):
                    tally.only.setdefault(next(iter(values)), text)
                elif len(set(values.values())) > 1:
                    tally.two_ways = tally.two_ways or text
        if (values_seen := self.filled - self._missing) >= _ENOUGH and not self._style:
            self._tallies = {name: tally for name, tally in self._tallies.items() if tally.read * 10 > values_seen}

    def verdict(self) -> tuple[Reader | None, str]:
        """The reader of its cells, or None for text; and the same in words."""
        values = self.filled - self._missing
        for name, tally in self._tallies.items():
            if not tally.read or (tally.read * 2 < values and not self._style):
                continue
            if len(tally.only) > 1 or (tally.two_ways and not tally.only):
                mixed = " and ".join(f"'{text}'" for text in tally.only.values())
                cause = f"{mixed} are written in two ways" if mixed else f"'{tally.two_ways}' can be read in two ways"
                options = " or ".join(f'--columns "{self._heading}={style}"' for style in tally.styles)
                return None, f"kept as text, since {cause}: for {name}, add --force and {options}"
            style = next(iter(tally.only or tally.styles))
            words = f"{name} ({style})" if tally.only else name
            if name == "numbers" and re.search(r"(?i)(?<![a-z])date\b", self._heading):
                words += ", kept so: for dates, format the cells as dates before saving"
            if tally.unread:
                words += f"; {values - tally.read:,} kept as text, such as '{tally.unread}'"
            return tally.styles[style], words + f"; {self._missing:,} marked as missing" * bool(self._missing)
        if self._code:
            return None, f"text, since '{self._code}' is a code"
        return None, f"text, since '{self._first}' is no bare number" if _WITH_UNIT.fullmatch(self._first) else "text"
