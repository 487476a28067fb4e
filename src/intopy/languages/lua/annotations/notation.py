"""Reads one type, in LuaLS's notation or in LDoc's, from the start of a text."""

from __future__ import annotations

import re
from collections.abc import Callable, Container
from typing import Final, TypeVar, get_args

from intopy.languages.lua.annotations import terms
from intopy.languages.lua.annotations.terms import UNKNOWN, Primitive, Term

Item = TypeVar("Item")

KNOWN_NAMES: Final[dict[str, Term]] = {
    **{name: Primitive(name) for name in get_args(terms.PrimitiveName)},
    "bool": Primitive("boolean"),
    "int": Primitive("integer"),
    "float": Primitive("number"),
    "func": Primitive("function"),
    "tab": Primitive("table"),
    "array": Primitive("table"),
    "lightuserdata": Primitive("userdata"),
    "void": terms.NIL,
    "unknown": UNKNOWN,
    "true": terms.Truth(True),
    "false": terms.Truth(False),
}

# Terms are read and used by recursion, so none may be deeper than this.
_DEEPEST: Final = 32
_NAME: Final = re.compile(r"[^\W\d][\w*]*(?:[.-][\w*]+)*")
_INTEGER: Final = re.compile(r"-?[0-9]{1,19}(?![\w.])")
_STRING: Final = re.compile(r"""'"([^"]*)"'|"'([^']*)'"|"([^"]*)"|'([^']*)'""")
_CAPTURE: Final = re.compile(r"`([^`]*)`")
_FUNCTION: Final = re.compile(r"(?:async\s+)?fun\s*\(")
_PARAMETER: Final = re.compile(r"(\.\.\.|\w+)\s*(\??)")
_FIELD: Final = re.compile(r"(\w+)\s*(\??)\s*[:=]")
_RESULT_NAME: Final = re.compile(r"(?:\.\.\.|\w+)(\??)\s*:")
_INDEXER: Final = re.compile(r"\[(?=(?:[^\[\]]|\[\])*\]\s*\??\s*:)")
_NEXT_ENTRY: Final = re.compile(r"\s*,\s*(?:\[|\.\.\.|\w+\s*\??\s*:)")
_SPACE: Final = re.compile(r"\s*")


class _MalformedError(Exception):
    pass


def read_type(
    text: str, generics: Container[str] = (), *, is_ldoc: bool = False
) -> tuple[Term, int]:
    """The type and where it ends; for a malformed one, `UNKNOWN` and 0."""
    reader = _Reader(text, generics, is_ldoc)
    try:
        term = reader.union()
    except _MalformedError:
        return UNKNOWN, 0
    following = text[reader.at : reader.at + 1]
    return (term, reader.at) if following in " \t\n,#@:;-." else (UNKNOWN, 0)


class _Reader:
    def __init__(self, text: str, generics: Container[str], is_ldoc: bool) -> None:
        self.text = text
        self.generics = generics
        self.is_ldoc = is_ldoc
        self.at = 0
        self.depth = 0
        self.open_lists = 0

    def _start(self) -> int:
        space = _SPACE.match(self.text, self.at)
        return space.end() if space else self.at

    def take(self, mark: str, *, touching: bool = False) -> bool:
        start = self.at if touching else self._start()
        if found := self.text.startswith(mark, start):
            self.at = start + len(mark)
        return found

    def expect(self, mark: str) -> None:
        if not self.take(mark):
            raise _MalformedError

    def scan(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self._start()):
            self.at = found.end()
        return found

    def deepen(self) -> None:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise _MalformedError

    def listed(self, read: Callable[[], Item], closer: str) -> tuple[Item, ...]:
        items = []
        self.deepen()
        self.open_lists += 1
        while not self.take(closer):
            items.append(read())
            if not self.take(",") and not self.take(";"):
                self.expect(closer)
                break
        self.open_lists -= 1
        self.depth -= 1
        return tuple(items)

    def union(self, first: Term | None = None) -> Term:
        depth = self.depth
        self.deepen()
        is_optional = first is None and self.take("?")
        if first is None:
            self.take("|")
        members = [self.suffixed(first or self.primary())]
        while self.take("|"):
            members.append(self.suffixed(self.primary()))
        self.depth = depth
        return terms.union([*members, terms.NIL] if is_optional else members)

    def suffixed(self, term: Term) -> Term:
        depth = self.depth
        while True:
            if self.take("[]", touching=True):
                self.deepen()
                term = terms.Array(term)
            elif self.take("?", touching=True):
                term = terms.optional(term)
            else:
                self.depth = depth
                return term

    def primary(self) -> Term:
        if self.scan(_FUNCTION):
            return self.function()
        if found := self.scan(_NAME):
            return self.named(found[0])
        if found := self.scan(_STRING):
            return terms.Constant(found[found.lastindex or 0])
        if found := self.scan(_INTEGER):
            return terms.Constant(int(found[0]))
        if self.scan(_CAPTURE) or self.take("..."):
            return UNKNOWN
        if self.take("{"):
            return self.table()
        if self.take("["):
            return terms.Tuple(self.listed(self.union, "]"))
        self.expect("(")
        term = self.union()
        self.expect(")")
        return term

    def named(self, name: str) -> Term:
        if name in self.generics:
            return terms.Generic(name)
        if not self.take("<", touching=True):
            return KNOWN_NAMES.get(name) or terms.Named(name)
        arguments = self.listed(self.union, ">")
        if name != "table":
            return terms.Named(name, arguments)
        return terms.Map(*arguments) if len(arguments) == 2 else Primitive("table")

    def function(self) -> Term:
        parameters = self.listed(self.parameter, ")")
        if not self.take(":"):
            return terms.Function(parameters, None)
        first = None
        if self.take("("):
            results = self.listed(self.result, ")")
            if len(results) != 1:
                return terms.Function(parameters, results)
            # The parentheses may be only the start of one type.
            first = self.union(results[0])
        found = [first or self.result()]
        while self.has_another_result():
            found.append(self.result())
        return terms.Function(parameters, tuple(found))

    def has_another_result(self) -> bool:
        is_next_entry = self.open_lists and _NEXT_ENTRY.match(self.text, self.at)
        return not is_next_entry and self.take(",")

    def parameter(self) -> tuple[str, Term]:
        found = self.scan(_PARAMETER)
        if found is None:
            raise _MalformedError
        term = self.union() if self.take(":") else UNKNOWN
        return found[1], terms.optional(term) if found[2] else term

    def result(self) -> Term:
        name = self.scan(_RESULT_NAME)
        term = self.union()
        return terms.optional(term) if name and name[1] else term

    def table(self) -> Term:
        entries = self.listed(self.entry, "}")
        fields = tuple((key, value) for key, value in entries if key is not None)
        items = [value for key, value in entries if key is None]
        if items and not fields:
            # LDoc writes a list as `{T,...}` or `{T}`, and a pair as `{A,B}`.
            if items[1:] in ([], [UNKNOWN]):
                return terms.Array(items[0])
            return terms.Tuple(tuple(items))
        if len(fields) == 1 and not isinstance(fields[0][0], terms.Constant):
            return terms.Map(*fields[0])
        return terms.Record(fields) if fields else Primitive("table")

    def entry(self) -> tuple[Term | None, Term]:
        key: Term | None = None
        is_optional = False
        if found := self.scan(_FIELD):
            key, is_optional = terms.Constant(found[1]), bool(found[2])
        elif self.take("[") if self.is_ldoc else self.scan(_INDEXER):
            key = self.union()
            self.expect("]")
            is_optional = self.take("?")
            self.expect("=" if self.is_ldoc else ":")
        value = self.union()
        return key, terms.optional(value) if is_optional else value
