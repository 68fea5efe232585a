"""The grammar of expressions."""

from abc import ABC, abstractmethod

from pyoxigraph import Literal, NamedNode

from kbox_lite.sparql.syntax.algebra import Aggregate, Call, Exists, Expression, Group
from kbox_lite.sparql.syntax.terms import Terms

_NAMES_BY_ARITY = {
    (0, 0): "RAND NOW UUID STRUUID",
    (0, 1): "BNODE",
    (1, 1): "STR LANG LANGDIR DATATYPE BOUND IRI URI ABS CEIL FLOOR ROUND STRLEN UCASE LCASE ENCODE_FOR_URI YEAR "
    "MONTH DAY HOURS MINUTES SECONDS TIMEZONE TZ MD5 SHA1 SHA256 SHA384 SHA512 ISIRI ISURI ISBLANK ISLITERAL "
    "ISNUMERIC HASLANG HASLANGDIR SUBJECT PREDICATE OBJECT ISTRIPLE",
    (2, 2): "LANGMATCHES CONTAINS STRSTARTS STRENDS STRBEFORE STRAFTER STRLANG STRDT SAMETERM ADJUST",
    (2, 3): "REGEX SUBSTR",
    (3, 3): "IF STRLANGDIR TRIPLE",
    (3, 4): "REPLACE",
    (0, 1 << 30): "CONCAT COALESCE",
}
_ARITY = {name: arity for arity, names in _NAMES_BY_ARITY.items() for name in names.split()}
AGGREGATES = {"COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT"}
_CALLS = {*_ARITY, *AGGREGATES, "EXISTS", "NOT"}
_COMPARISON = 3
_PRECEDENCE = {"||": 1, "&&": 2, "+": 4, "-": 4, "*": 5, "/": 5}
_PRECEDENCE |= dict.fromkeys(("=", "!=", "<", ">", "<=", ">=", "IN", "NOT"), _COMPARISON)


class Misread(Exception):
    """The tokens were cut wrongly, and the edits put that right."""


class Expressions(Terms, ABC):
    inner_alias: str | None = None  # of `COUNT(?x AS ?n)`

    @abstractmethod
    def group(self) -> Group: ...

    def at_constraint(self) -> bool:
        return self.token == "(" or self.token in _CALLS or self.at_iri()

    def constraint(self) -> Expression:
        if not self.at_constraint():
            self.unexpected("'('")
        return self._operand()

    def expression(self, weakest: int = 1) -> Expression:
        left = self._operand()
        while _PRECEDENCE.get(self._operator(), 0) >= weakest:
            if self.at_number():  # the minus of `?a -1`
                self.count_operators(1)
                operator, self.token = "-", self.token[1:]
            elif (operator := self.take()) == "NOT":
                self.expect("IN")
            if operator in ("IN", "NOT"):
                left = Call("IN", (left, *self._arguments()))
            else:
                right = self.expression(_PRECEDENCE[operator] + 1)
                is_chain = operator in ("||", "&&") and isinstance(left, Call) and left.name == operator
                operands = left.arguments if is_chain and isinstance(left, Call) else (left,)
                left = Call("=" if operator == "!=" else operator, (*operands, right))
            if operator in ("NOT", "!="):
                left = Call("!", (left,))
            if _PRECEDENCE[operator] == _COMPARISON == _PRECEDENCE.get(self.token):
                self.unexpected()
        return left

    def _operator(self) -> str:
        if self.token[:1] == "<" and self.token[-1] == ">" and "&&" in self.token:  # `?a<?b&&?c>?d` holds no IRI
            sign = "<=" if self.token[1] == "=" else "<"
            self.edits.clear()
            self.replace(self.at, self.at + 1, f"{sign} {self.token[len(sign) :]}")
            raise Misread
        return "-" if self.token[:1] == "-" else self.token

    def _operand(self) -> Expression:
        signs = []
        while self.token in ("!", "+", "-"):
            signs.append(self.take())
        if self.token[:1] == "-":  # as Oxigraph reads it
            self.token = self.token[1:]
            signs.append("-")
        operand: Expression
        if self.accept("("):
            operand = self.expression()
            self.expect(")")
        elif self.token in _CALLS:
            operand = self._call()
        elif isinstance(operand := self.term(), NamedNode) and self.token == "(":
            operand = Call(operand.value, self._arguments())
        for sign in reversed(signs):
            operand = Call(sign if sign == "!" else f"unary {sign}", (operand,))
        return operand

    def _call(self) -> Expression:
        start, name = self.at, self.take()
        if name == "NOT":
            self.expect("EXISTS")
            return Call("!", (Exists(self.group()),))
        if name == "EXISTS":
            return Exists(self.group())
        if name in AGGREGATES:
            return self._aggregate(name)
        if name in ("CONCAT", "COALESCE", "BNODE") and self.spans[start][1] < self.spans[self.at][0]:
            self.edits.append((self.spans[start][1], self.spans[self.at][0], ""))  # Oxigraph allows no space there
        arguments = self._arguments()
        least, most = _ARITY[name]
        if not least <= len(arguments) <= most:
            wanted = f"{least} or {most}" if least < most else least
            self.fail(f"{name} takes {wanted} argument{'s' * (most != 1)}, not {len(arguments)}", start)
        return Call(name, arguments)

    def _arguments(self) -> tuple[Expression, ...]:
        self.expect("(")
        arguments = [] if self.token == ")" else [self.expression()]
        while self.accept(","):
            arguments.append(self.expression())
        self.expect(")")
        return tuple(arguments)

    def _aggregate(self, name: str) -> Aggregate:
        self.expect("(")
        distinct = self.accept("DISTINCT")
        argument = None if name == "COUNT" and self.accept("*") else self.expression()
        separator = " "
        if name == "GROUP_CONCAT" and self.accept(";"):
            self.expect("SEPARATOR")
            self.expect("=")
            separator = self.string()
        elif name == "GROUP_CONCAT" and self.accept(","):
            self.replace(self.at - 1, self.at, "; SEPARATOR =")
            separator = self.string()
        if self.accept("AS"):
            self.inner_alias = self.variable()
            self.replace(self.at - 2, self.at, "")
        self.expect(")")
        return Aggregate(name, argument, distinct, Literal(separator))
