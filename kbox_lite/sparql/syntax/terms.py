"""The grammar of variables, IRIs and literals."""

import re
from itertools import count

from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from kbox_lite.rdf.terms import PREFIXES
from kbox_lite.sparql.syntax.algebra import Foreign, Node
from kbox_lite.sparql.syntax.dialect import predeclared
from kbox_lite.sparql.syntax.tokens import Tokens

RDF, XSD = PREFIXES["rdf"], PREFIXES["xsd"]
TYPE = NamedNode(RDF + "type")


class Terms(Tokens):
    def __init__(self, text: str, base_iri: str | None) -> None:
        super().__init__(text)
        self.base_iri = base_iri
        self.declared: dict[str, str] = {}
        self.borrowed: dict[str, str] = {}
        self.foreign_name = ""
        self._numbers = count()

    def fresh_variable(self) -> str:
        return f"_:#{next(self._numbers)}"

    def foreign(self, name: str, parts: tuple[object, ...]) -> Foreign:
        self.foreign_name = name
        return Foreign(name, parts)

    def at_variable(self) -> bool:
        return len(self.token) > 1 and self.token[0] in "?$"

    def at_iri(self) -> bool:
        token = self.token
        if token[:1] == "<":
            return token[-1] == ">"
        return ":" in token and token[0] not in "\"'_"

    def at_number(self) -> bool:
        return self.token[:1] in "-.0123456789" and self.token[-1:].isdigit()

    def variable(self) -> str:
        if not self.at_variable():
            self.unexpected("a variable")
        return self.take()[1:]

    def iri(self) -> NamedNode:
        if not self.at_iri():
            self.unexpected("an IRI")
        token = self.token
        try:
            iri = self._reference(token) if token[0] == "<" else self._prefixed(token)
        except (ValueError, SyntaxError) as error:
            self.fail(f"{token[:80]} is no valid IRI: {str(error).rpartition(': ')[2]}")
        self.take()
        return iri

    def _reference(self, token: str) -> NamedNode:
        if "\\" in token or self.base_iri:
            return self._as_turtle(token)  # type: ignore[return-value]
        return NamedNode(token[1:-1])

    def _prefixed(self, token: str) -> NamedNode:
        prefix, _, local = token.partition(":")
        namespace = self.declared.get(prefix)
        if namespace is None:
            if (namespace := predeclared(prefix)) is None:
                self.fail(f"the prefix '{prefix}:' is not declared")
            self.borrowed[prefix] = namespace
        iri = NamedNode(namespace + local.replace("\\", ""))
        if local.count(".") > 1:  # valid, but Oxigraph ends a name at its second dot
            self.replace(self.at, self.at + 1, str(iri))
        return iri

    def _as_turtle(self, token: str) -> object:
        """Escapes and relative IRIs are the same in both languages."""
        return next(parse(f"<a:> <a:> {token} .", RdfFormat.TURTLE, base_iri=self.base_iri)).object

    def string(self) -> str:
        token = self.token
        if len(token) < 2 or token[0] not in "\"'":
            self.unexpected("a string")
        quotes = 3 if token.startswith(token[0] * 3) else 1
        try:
            text = self._as_turtle(token).value if "\\" in token else token[quotes:-quotes]  # type: ignore[attr-defined]
        except SyntaxError:
            self.fail("this string has an unknown escape: write a backslash as \\\\")
        self.take()
        return text

    def term(self) -> Node:
        """A variable or a constant."""
        if self.at_variable():
            return self.take()[1:]
        if self.at_iri():
            return self.iri()
        if self.token.startswith(("'", '"')):
            return self._quoted()
        if self.token in ("TRUE", "FALSE"):
            if not self.written(self.at, self.at + 1).islower():
                self.replace(self.at, self.at + 1, self.token.lower())
            return Literal(self.take() == "TRUE")
        if self.accept("<<("):
            parts = (self.node(), self.verb(), self.node())
            self.expect(")>>")
            return self.foreign("a triple term", parts)
        self.accept("+")
        if not self.at_number():
            self.unexpected()
        number = self.take()
        datatype = "double" if re.search("[eE]", number) else "decimal" if "." in number else "integer"
        return Literal(number, datatype=NamedNode(XSD + datatype))

    def node(self) -> Node:
        """A term or a blank node."""
        if self.token.startswith("_:"):
            return self.take()
        if self.accept("["):
            self.expect("]")
            return self.fresh_variable()
        return self.term()

    def verb(self) -> str | NamedNode:
        return self.variable() if self.at_variable() else TYPE if self.accept("a") else self.iri()

    def _quoted(self) -> Node:
        text = self.string()
        if self.accept("^^"):
            return Literal(text, datatype=self.iri())
        if not self.token.startswith("@"):
            return Literal(text)
        tag = self.take()[1:]
        try:
            return self.foreign("a text direction", ()) if "--" in tag else Literal(text, language=tag)
        except ValueError:
            self.fail(f"'{tag}' is no language tag", self.at - 1)
