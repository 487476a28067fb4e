"""Annotated Lua types as Python's, which differ between arguments and results."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import Final

from intopy.emit import build
from intopy.languages.lua.annotations import Annotations, expand, terms
from intopy.languages.lua.annotations.terms import PrimitiveName, Term

BINDINGS_RUNTIME: Final = "intopy.runtime.lua.face"
_SCALARS: Final[dict[PrimitiveName, str]] = {
    "any": "object",
    "boolean": "bool",
    "integer": "int",
    "number": "float",
    "string": "str",
}
# Aliases may be recursive, and deeper types are more than anyone would read.
_DEEPEST: Final = 3


class Types:
    def __init__(
        self, annotations: Annotations, use: Callable[[str, str], ast.Name]
    ) -> None:
        self._aliases = annotations.aliases
        self._use = use
        # The bounds of the generic names of the function in hand.
        self.generics: dict[str, Term] = {}

    def given(self, term: Term, depth: int = 0) -> ast.expr:
        """What a Python caller may pass."""
        return self._union(term, depth, self._given)

    def received(self, term: Term, depth: int = 0) -> ast.expr:
        """What a Python caller gets."""
        return self._union(term, depth, self._received)

    def results(self, results: Sequence[Term], classes: Sequence[str]) -> ast.expr:
        """`classes` has a Python class for each place, or else an empty string."""
        parts = [
            (
                build.union([build.name(kind), *self._nil_of(term)])
                if kind
                else self.received(term)
            )
            for term, kind in zip(results, classes, strict=True)
        ]
        if len(results) < 2:
            return parts[0] if parts else self.received(terms.NIL)
        return _applied(build.name("tuple"), *parts)

    def class_of(self, term: Term) -> str:
        """The name of the one class that a value has, unless it is nil."""
        members = [each for each in self._members(term) if each != terms.NIL]
        is_one = len(members) == 1
        return members[0].name if is_one and isinstance(members[0], terms.Named) else ""

    def _nil_of(self, term: Term) -> list[ast.expr]:
        return [ast.Constant(None)] if terms.NIL in self._members(term) else []

    def allows_nil(self, term: Term) -> bool:
        return any(
            each in (terms.NIL, terms.UNKNOWN, terms.Primitive("any"))
            for each in self._members(term)
        )

    def _members(self, term: Term) -> list[Term]:
        members: list[Term] = []
        for each in terms.alternatives(expand(term, self._aliases)):
            if isinstance(each, terms.Generic):
                each = self.generics.get(each.name, terms.UNKNOWN)
            members += terms.alternatives(expand(each, self._aliases))
        return members

    def _union(
        self, term: Term, depth: int, convert: Callable[[Term, int], ast.expr]
    ) -> ast.expr:
        members = self._members(term) if depth < _DEEPEST else [terms.UNKNOWN]
        literals: list[ast.expr] = []
        others: dict[str, ast.expr] = {}
        for each in members:
            if isinstance(each, terms.Truth | terms.Constant):
                literals.append(build.constant(each.value))
            elif each != terms.NIL:
                converted = convert(each, depth + 1)
                others[ast.dump(converted)] = converted
        if any(map(is_general, others.values())):
            return build.name("object")
        parts = [*others.values()]
        if literals:
            parts.insert(0, _applied(self._use("typing", "Literal"), *literals))
        return build.union([*parts, *[ast.Constant(None)] * (terms.NIL in members)])

    def _given(self, term: Term, depth: int) -> ast.expr:
        match term:
            case terms.Array():
                return _applied(self._runtime("ArrayOf"), self.given(term.item, depth))
            case terms.Map(key=terms.Primitive(name="string")):
                value = self.given(term.value, depth)
                return _applied(self._runtime("MapOf"), build.name("str"), value)
            case terms.Function() | terms.Primitive(name="function"):
                return self._runtime("Callback")
            case terms.Primitive(name="table") | terms.Named() | terms.Map():
                return self._runtime("TableLike")
            case terms.Tuple() | terms.Record():
                return self._runtime("TableLike")
            case terms.Primitive(name="thread"):
                return self._runtime("LuaCoroutine")
        return _simple(term)

    def _received(self, term: Term, depth: int) -> ast.expr:
        match term:
            case terms.Array():
                return self._table(terms.Primitive("integer"), term.item, depth)
            case terms.Map():
                return self._table(term.key, term.value, depth)
            case terms.Function() | terms.Primitive(name="function"):
                return self._runtime("LuaFunction")
            case terms.Primitive(name="table") | terms.Named() | terms.Record():
                return self._table(terms.UNKNOWN, terms.UNKNOWN, depth)
            case terms.Tuple():
                item = terms.union(term.items)
                return self._table(terms.Primitive("integer"), item, depth)
            case terms.Primitive(name="thread"):
                return self._runtime("LuaCoroutine")
        return _simple(term)

    def _table(self, key: Term, value: Term, depth: int) -> ast.expr:
        arguments = self.received(key, depth), self.received(value, depth)
        return _applied(self._runtime("LuaTable"), *arguments)

    def _runtime(self, name: str) -> ast.Name:
        return self._use(BINDINGS_RUNTIME, name)


def is_general(annotation: ast.expr) -> bool:
    return type(annotation) is ast.Name and annotation.id == "object"


def _simple(term: Term) -> ast.expr:
    """A userdata may be any Python object."""
    name = _SCALARS.get(term.name) if isinstance(term, terms.Primitive) else None
    return build.name(name or "object")


def _applied(generic: ast.expr, *arguments: ast.expr) -> ast.expr:
    key = arguments[0] if len(arguments) == 1 else build.tuple_of(arguments)
    return build.subscript(generic, key)
