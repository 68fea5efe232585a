"""Random awkward graphs, and random queries on them that have just one right answer."""

from random import Random

XSD = "http://www.w3.org/2001/XMLSchema#"
PROLOGUE = "PREFIX : <urn:x:> "


def typed(datatype, texts):
    return [f'"{text}"^^<{XSD}{datatype}>' for text in texts.split()]


IRIS = [f"<urn:x:{name}>" for name in ("a", "b", "c", "d", "É", "p", "a,b'c")]
PLAIN = ['""', '"a"', '"ab"', '"Ab c"', '"1"', '"-02.50"', '"1e2"', '"true"', '"urn:x:a"', r'"a\n\t\"b\\"', '"é😀a"']
PLAIN += ['"Straße İΣ"', '"٣\u00a0"', '"en"', '" 1"', '"it\'s %_"']
TAGGED = ['"a"@en', '"a"@de', '"ab"@en', '"B"@en-gb', '""@en', '"1"@en', '"ÉΣ b"@el']
INTEGERS = typed("integer", "0 1 2 -3 007 12") + typed("int", "2")
DECIMALS = typed("decimal", "1.0 2.5 -2.5 0.5 -0.25 0 1.50")
DOUBLES = typed("double", "1 2.5 -0.5 1E2 0 -1.5")
FLOATS = typed("float", "1 2.5 -0.75")
# Sums of these depend on their order. None ends in the byte 255: a path to such an integer finds its neighbours too
# in Oxigraph 0.5.13, whose scans of the store then end too late.
EXTREMES = typed("integer", "9223372036854775806 -9223372036854775808 9007199254740993 16777217")
EXTREMES += typed("decimal", "0.1 0.000000000000000001 123456789012345678.9 170000000000000000000 0.333333333333333333")
EXTREMES += typed("double", "0.1 NaN INF -INF -0 1e21 1.5e-7 1e308 0.49999999999999994") + typed(
    "float", "0.1 NaN 3e38"
)
DATES = typed("date", "2020-02-29 1999-12-31 2020-03-01 -0044-03-15 12020-01-01 0000-02-29")
TIMES = typed("dateTime", "2020-02-29T10:00:00 2020-02-29T10:00:00.25 2020-02-29T24:00:00 1969-12-31T23:59:59")
ZONED = typed(
    "dateTime", "2020-02-29T10:00:00Z 2020-02-29T12:00:00+02:00 2020-03-01T00:00:00Z 2020-02-28T01:05:00-09:30"
)
YEARS = typed("gYear", "2020 -0500 1999Z") + typed("gYearMonth", "2020-02 1999-12") + typed("date", "2020-02-29Z")
ODD = typed("integer", "x 1.5 99999999999999999999") + typed("date", "2021-02-29 2020-1-1") + typed("int", "y")
ODD += [*typed("boolean", "true 0 maybe"), '"1"^^<urn:x:unit>', '"a"^^<urn:x:unit>', *typed("double", "one")]
UNUSUAL = [
    *typed("gMonthDay", "--02-29"),
    *typed("duration", "P1D"),
    '"a"@en--ltr',
    "<<( <urn:x:a> <urn:x:p> <urn:x:b> )>>",
]
PATTERNS = [
    "a",
    "^a",
    "b$",
    "^.$",
    "a.",
    "[a-c]+",
    r"\\d",
    r"\\s",
    "(a|é)(b?)",
    "[^a]",
    "A",
    r"\\.5",
    "σ",
    "a{2,}",
    r"\\w",
]
PATTERNS += ["^$", "(", r"[\\s\\d]", r"\\S+$", "b*", "^b"]
EVERY_VALUE = ["_:x", *IRIS[:2], *PLAIN, *TAGGED, *INTEGERS, *DECIMALS, *DOUBLES, *FLOATS, *EXTREMES, *DATES, *TIMES]
EVERY_VALUE += ZONED + YEARS + ODD

PREDICATES = [":p", ":q", ":r", ":s", ":t"]
VARIABLES = ["?a", "?b", "?c", "?d"]
UNARY = "STR LANG DATATYPE STRLEN UCASE LCASE ABS CEIL FLOOR ROUND YEAR MONTH DAY HOURS MINUTES isIRI isBlank isLiteral"
UNARY += " isNumeric ! - + xsd:integer xsd:decimal xsd:double xsd:float xsd:string xsd:boolean MD5 ENCODE_FOR_URI"
BINARY = "CONTAINS STRSTARTS STRENDS STRBEFORE STRAFTER CONCAT COALESCE sameTerm SUBSTR LANGMATCHES"


class Generator:
    """Even seeds have extreme numbers, and odd ones have sums."""

    def __init__(self, seed):
        self.chance, self.is_extreme, self._names = Random(seed), seed % 2 == 0, 0
        self.pick = self.chance.choice
        numbers = [
            INTEGERS,
            DECIMALS,
            DOUBLES,
            FLOATS,
            INTEGERS + DECIMALS + DOUBLES,
            *[EXTREMES] * 3 * self.is_extreme,
        ]
        self._pools = [IRIS, PLAIN, TAGGED, PLAIN + TAGGED, *numbers, DATES, TIMES, TIMES + ZONED, ZONED, YEARS, ODD]
        self.objects = []

    def maybe(self, share):
        return self.chance.random() < share

    def graph(self):
        """As N-Triples. Some predicates have one kind of object, and some have many."""
        nodes, lines = [*IRIS, *["_:x", "_:y"] * self.maybe(0.6)], []
        for predicate in "pqrst":
            pools = self.chance.sample(self._pools, self.pick([1, 1, 2, 4]))
            objects = nodes if predicate == "p" else [term for pool in pools for term in pool]
            objects = objects + nodes * (predicate == "q") + [self.pick(UNUSUAL)] * self.maybe(0.04)
            for _ in range(self.chance.randint(4, 14)):
                self.objects.append(term := self.pick(objects))
                lines.append(f"{self.pick(nodes)} <urn:x:{predicate}> {term} .\n")
        return "".join(lines)

    def constant(self):
        term = self.pick(self.objects if self.maybe(0.6) else self.pick(self._pools))
        return ":missing" if term.startswith("_:") or self.maybe(0.03) else term

    def fresh(self):
        self._names += 1
        return f"?n{self._names}"

    def query(self):
        if self.maybe(0.3):  # an expression on every value
            where = f"?a {self.pick([*PREDICATES, '?c'])} ?b . ?a {self.pick(PREDICATES)} ?d"
            return f"{PROLOGUE}SELECT ?b ?d ({self.expression(['?b', '?b', '?d'], 3)} AS ?value) {{ {where} }}"
        if self.maybe(0.2):  # counts, for which repeated rows are merged
            objects = ["?b", "?c", "[]", "[]"]
            parts = [f"{self.pick(VARIABLES[:2])} {self.path(0)} {self.pick(objects)} ." for _ in range(4)]
            cut, keyword = self.pick([1, 2, 3]), self.pick(["OPTIONAL", "OPTIONAL", "MINUS", "FILTER EXISTS", ""])
            where = f"{{ {' '.join(parts[:cut])} {keyword} {{ {' '.join(parts[cut : cut + self.pick([1, 2])])} }} }}"
            count, key = self.pick(["*", "*", "?b", "DISTINCT ?a"]), self.pick(["", "", "?a", "?b"])
            return f"{PROLOGUE}SELECT {key} (COUNT({count}) AS ?n) {where} {key and f'GROUP BY {key}'}"
        if self.maybe(0.05):
            return f"{PROLOGUE}ASK {self.group(2, [])}"
        return PROLOGUE + self.select(2, [], is_outermost=True)

    def select(self, depth, outer, is_outermost=False):
        where = self.group(depth, names := [])
        names = list(dict.fromkeys(names)) or ["?a"]
        shown = self.chance.sample(names, self.chance.randint(1, len(names)))
        columns, clauses = list(shown), ""
        if self.maybe(0.35):
            shown = shown[: self.pick([0, 1, 1, 2])]
            keys = list(shown)
            if self.maybe(0.15):
                shown.append(name := self.fresh())
                keys.append(f"({self.expression(names, 1)} AS {name})")
            columns, clauses = list(shown), f"GROUP BY {' '.join(keys)}" * bool(keys)
            for _ in range(self.pick([1, 2])):
                shown.append(name := self.fresh())
                columns.append(f"({self.aggregate(names)} AS {name})")
            clauses += f" HAVING (COUNT(*) > {self.pick('012')})" * self.maybe(0.2)
            names = shown
        if self.maybe(0.3):
            keys = [self.pick(names), *shown] if self.maybe(0.3) else shown
            clauses += " ORDER BY " + " ".join(map(self.total_order, keys))
            clauses += f" LIMIT {self.pick('0135')} OFFSET {self.pick('002')}" * (self.maybe(0.5) or not is_outermost)
        outer += shown
        return f"SELECT {'DISTINCT' * self.maybe(0.3)} {' '.join(columns)} {where} {clauses}"

    def total_order(self, name):
        return f"{self.pick(['ASC', 'DESC'])}({name}) STR({name}) DATATYPE({name})"

    def aggregate(self, names):
        argument = self.pick(names) if self.maybe(0.7) else self.expression(names, 1)
        distinct = "DISTINCT " * self.maybe(0.3)
        choices = [f"COUNT({distinct}*)", f"COUNT({distinct}{argument})", f"COUNT({distinct}{argument})"]
        # Which of two equal values wins is open, and so is the order in a concatenation.
        extreme = f"{self.pick(['MIN', 'MAX'])}({argument})"
        choices += [f"IF(isNumeric({extreme}), xsd:double({extreme}) + 0, COALESCE(YEAR({extreme}), {extreme}))"] * 2
        choices += [f"{self.pick(['STRLEN', 'LANG'])}(GROUP_CONCAT({distinct}{argument}; SEPARATOR='--'))"]
        choices += [f"COALESCE(sameTerm(SAMPLE({argument}), :none), 7)"]
        choices += [f"{name}({distinct}{self.pick(names)})" for name in ("SUM", "SUM", "AVG") if not self.is_extreme]
        return self.pick(choices)

    def group(self, depth, outer, visible=()):
        names, parts = [], []
        for number in range(self.pick([1, 1, 2, 2, 3, 4][: 2 + 2 * depth])):
            roll = self.chance.random() if depth and (number or self.maybe(0.2)) else 0
            if roll < 0.35:
                parts.append(self.triple(names))
            elif roll < 0.5:
                parts.append(f"OPTIONAL {self.group(depth - 1, names, list(names))}")
            elif roll < 0.6:
                parts.append(f"{self.group(depth - 1, names)} UNION {self.group(depth - 1, names)}")
            elif roll < 0.67:
                parts.append(f"MINUS {self.group(depth - 1, [])}")
            elif roll < 0.75:
                test = f"{'NOT' * self.maybe(0.5)} EXISTS {self.group(depth - 1, [], names)}"
                parts.append(f"FILTER({test} || {self.expression(names, 1)})" if self.maybe(0.3) else f"FILTER {test}")
            elif roll < 0.83:
                is_free = (name := self.pick(VARIABLES)) not in names and "SELECT" not in "".join(parts)
                parts.append(f"BIND({self.expression(names, 2)} AS {(name := name if is_free else self.fresh())})")
                names.append(name)
            elif roll < 0.9:
                parts.append(self.values(names))
            else:
                parts.append(f"{{ {self.select(depth - 1, names)} }}" if roll < 0.97 else self.group(depth - 1, names))
        if self.maybe(0.3):
            parts.append(f"FILTER({self.expression([*names, *visible], 2)})")
        outer += names
        return f"{{ {' '.join(parts)} }}"

    def values(self, names):
        variables, only_iris = self.chance.sample(VARIABLES, self.pick([1, 1, 2])), self.maybe(0.6)
        names += variables

        def cell():
            return "UNDEF" if self.maybe(0.1) else self.pick([*IRIS, ":missing"]) if only_iris else self.constant()

        rows = (f"({' '.join(cell() for _ in variables)})" for _ in range(self.chance.randint(0, 5)))
        return f"VALUES ({' '.join(variables)}) {{ {' '.join(rows)} }}"

    def triple(self, names):
        subject = self.pick(VARIABLES[:2]) if self.maybe(0.88) else self.pick([*IRIS, ":missing", "[]"])
        object = self.pick(VARIABLES[1:]) if self.maybe(0.88) else self.constant()
        predicate = self.pick(VARIABLES) if self.maybe(0.08) else self.path(2) if self.maybe(0.2) else self.path(0)
        names += [term for term in (subject, predicate, object) if term in VARIABLES]
        return f"{subject} {predicate} {object} ."

    def path(self, depth):
        if not depth or self.maybe(0.2):
            return ":none" if self.maybe(0.02) else self.pick([":p", ":q", *PREDICATES])
        shape = self.pick(["({})+", "({})*", "({})?", "^({})", "({}/{})", "({}|{})"])
        return shape.format(self.path(depth - 1), self.path(depth - 1))

    def expression(self, names, depth):
        if not depth or self.maybe(0.1):
            return self.pick(names or VARIABLES) if self.maybe(0.7) else self.constant()
        one, two, three = (self.expression(names, self.chance.randrange(depth)) for _ in range(3))
        roll = self.chance.random()
        if roll < 0.3:
            return f"({self.pick(UNARY.split())}({one}))"
        if roll < 0.7:
            return f"({one} {self.pick(['=', '=', '!=', '<', '<=', '>', '>=', '+', '-', '*', '/', '&&', '||'])} {two})"
        if roll < 0.85:
            return f"{self.pick(BINARY.split())}({one}, {two})"
        flags = self.pick(["", "", ', "i"', ', "s"', ', "m"', ', "q"'])
        return self.pick([
            f"IF({one}, {two}, {three})",
            f"({one} {'NOT' * self.maybe(0.5)} IN ({', '.join([two, three][: self.pick([0, 1, 2, 2])])}))",
            f"BOUND({self.pick(names or VARIABLES)})",
            f'REGEX({one}, "{self.pick(PATTERNS)}"{flags})',
            f'REPLACE({one}, "{self.pick(PATTERNS)}", "{self.pick(["", "x", "[$1]", "$0$0"])}"{flags})',
            f"SUBSTR({one}, {self.pick('012')}, {self.pick([two, 1, 2, -1])})",
            f'LANGMATCHES(LANG({one}), "{self.pick(["en", "EN-gb", "*", ""])}")',
        ])  # fmt: skip
