"""Finding the site of a running instruction.

A site is a place in the source, with what the compiler declared about the code there.
Code compiled straight from a tree carries a site's number as its column. A file ends
with a source map, which lists the span of text that each site covers.
"""

from __future__ import annotations

import marshal
from bisect import bisect_right
from collections.abc import Iterable
from itertools import count
from types import CodeType
from typing import Final, TypeAlias

from intopy.runtime.cpython import undeclared
from intopy.runtime.cpython.bytecode import (
    Position,
    belongs_to_statement,
    positions_by_offset,
)
from intopy.runtime.cpython.code_objects import with_inner_code
from intopy.runtime.cpython.columns import MISSING, has_columns

# The fields of `FunctionInfo`, in order.
FunctionRow: TypeAlias = tuple[
    int,
    int,
    int,
    bool,
    tuple[tuple[str, str], ...],
    str,
    tuple[tuple[str, int], ...],
    bool,
]
# Source function, line, names of operands, flags, scope, and receiver: see `Site`.
SiteRow: TypeAlias = tuple[int, int, tuple[str, ...], int, int, str]
# Line, column, end line, end column, site, and the site of the statement that it heads.
# Spans are ordered by start, and the outer of two comes first.
Span: TypeAlias = tuple[int, int, int, int, int, int]
# Functions, sites, names of blocks, spans (which only a file has), and whether the
# sites have declarations (which maps before version 3 lack).
Rows: TypeAlias = tuple[
    list[FunctionRow], list[SiteRow], list[str], list[Span] | None, bool
]

# A site's flags. The source has a tail call here, which its tracebacks leave out.
TAIL: Final = 1
# Python's function returns this call's result at once.
RETURNED: Final = 2
# A handler may do this operation again, so it must not run the program's own code.
SPECULATIVE: Final = 4

NO_FUNCTION: Final = -1
# A scope is one of these, or else the number of the newest variable in it, from 2.
UNKNOWN_SCOPE: Final = 0
EMPTY_SCOPE: Final = 1
# Site 0, for code that stands for nothing in the source.
NOWHERE: Final[SiteRow] = (NO_FUNCTION, 0, (), 0, UNKNOWN_SCOPE, "")
# The file name of code that runs in a generated module, but is no part of it.
NO_SOURCE: Final = "<no source>"
_COMPREHENSIONS: Final = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


class FunctionInfo:
    """A function of the source. The main chunk's first line is 0."""

    __slots__ = (
        "first_line",
        "last_line",
        "parameter_count",
        "is_vararg",
        "upvalues",
        "contract",
        "variables",
        "assigns_globals",
    )

    def __init__(
        self,
        first_line: int,
        last_line: int,
        parameter_count: int,
        is_vararg: bool,
        upvalues: tuple[tuple[str, str], ...],
        contract: str = "",
        variables: Iterable[tuple[str, int]] = (),
        assigns_globals: bool = False,
    ) -> None:
        self.first_line = first_line
        self.last_line = last_line
        self.parameter_count = parameter_count
        self.is_vararg = is_vararg
        # The source name of each, and how Python keeps it.
        self.upvalues = upvalues
        # What it assumes of its callers, if it was compiled for those in its chunk.
        self.contract = contract
        # The Python name of each, and the scope in which it was declared.
        self.variables = [*variables]
        # Whether its Python function has a `global` statement.
        self.assigns_globals = assigns_globals

    def row(self) -> FunctionRow:
        return (
            self.first_line,
            self.last_line,
            self.parameter_count,
            self.is_vararg,
            self.upvalues,
            self.contract,
            tuple(self.variables),
            self.assigns_globals,
        )


class Site:
    __slots__ = (
        "function",
        "line",
        "names",
        "flags",
        "scope",
        "receiver",
        "is_in_block",
    )

    def __init__(self, row: SiteRow, is_in_block: bool) -> None:
        self.function, self.line, self.names, self.flags, self.scope = row[:5]
        # For the call in `variable.field = call()`, that variable's name in Python.
        self.receiver = row[5]
        # The code is only a piece of its source function, whose frame lies below.
        self.is_in_block = is_in_block


class SiteMap:
    """The sites of one module. Without rows, it reports Python's own lines.

    A readable file that was edited, or stored by an earlier release, has no
    declarations. For such a file alone, `cpython.undeclared` answers in their place.
    """

    def __init__(self, rows: Rows | None) -> None:
        self.rows = rows
        self._functions, self._sites, blocks, self._spans, self.has_declarations = (
            rows or ([], [], [], None, False)
        )
        self._blocks = frozenset((*blocks, *_COMPREHENSIONS))
        # By identity, since hashing code is slow. `_positions` keeps the code alive.
        self._found: dict[tuple[int, int], Site] = {}
        self._positions: dict[int, tuple[CodeType, list[Position]]] = {}
        self._owners: dict[int, int] = {}

    @staticmethod
    def decode(encoded: bytes) -> SiteMap:
        return SiteMap(marshal.loads(encoded))

    def encode(self) -> bytes:
        return marshal.dumps(self.rows)

    def site(self, code: CodeType, offset: int) -> Site:
        """The site of the instruction at a frame's `f_lasti`."""
        key = id(code), offset
        site = self._found.get(key)
        if site is None:
            row = self._row_at(code, max(offset, 0))
            site = self._found[key] = Site(row, code.co_name in self._blocks)
        return site

    def is_speculative(self, code: CodeType, offset: int) -> bool:
        return bool(self.site(code, offset).flags & SPECULATIVE)

    def is_returned(self, code: CodeType, offset: int) -> bool:
        """Whether the function returns this call's result at once."""
        if self.has_declarations:
            return bool(self.site(code, offset).flags & RETURNED)
        return undeclared.returns_next(code, offset)

    def receiver(self, code: CodeType, offset: int) -> str:
        """The variable in `variable.field = call()`, if this is such a call."""
        if self.has_declarations:
            return self.site(code, offset).receiver
        return undeclared.receiver(code, offset)

    def global_names(self, code: CodeType) -> set[str]:
        """The globals that a function may load, apart from the variables of the source.

        With declarations, the names of its attributes are among them too.
        """
        codes = with_inner_code(code)
        if not self.has_declarations:
            return {name for each in codes for name in undeclared.global_names(each)}
        chunks = (row for row in self._functions if not row[0])
        variables = {name for row in chunks for name, _ in row[6]}
        return {name for each in codes for name in each.co_names} - variables

    def assigns_globals(self, code: CodeType) -> bool:
        """Whether a function does, or any that it defines."""
        codes = with_inner_code(code)
        if self.has_declarations:
            return any(self.function(each).assigns_globals for each in codes)
        return any(map(undeclared.assigns_globals, codes))

    def function(self, code: CodeType) -> FunctionInfo:
        """The source function that some code was made from."""
        owner = self._owner(code)
        if owner != NO_FUNCTION:
            return FunctionInfo(*self._functions[owner])
        is_main = code.co_name == "<module>"
        return FunctionInfo(
            0 if is_main else code.co_firstlineno,
            0 if is_main else max(self.lines(code), default=code.co_firstlineno),
            code.co_argcount,
            True,
            tuple((name, name) for name in code.co_freevars),
        )

    def names_in_scope(self, site: Site) -> set[str] | None:
        """The Python names of the source's variables there, if they were recorded."""
        if site.scope == UNKNOWN_SCOPE:
            return None
        names, scope = set(), site.scope
        while scope != EMPTY_SCOPE:
            name, scope = self._functions[site.function][6][scope - 2]
            names.add(name)
        return names

    def lines(self, code: CodeType) -> set[int]:
        """The lines at which a function does something."""
        owner = self._owner(code)
        if owner == NO_FUNCTION:
            return {line for _, _, line in code.co_lines() if line}
        return {line for function, line, *_ in self._sites if function == owner}

    def _owner(self, code: CodeType) -> int:
        if self.rows is None:
            return NO_FUNCTION
        if id(code) not in self._owners:
            offsets = dict(zip(self._positions_of(code), count())).values()
            owners = (self._row_at(code, at)[0] for at in offsets)
            known = (owner for owner in owners if owner != NO_FUNCTION)
            # A function's first instructions may have the site of its `def`, and so of
            # the enclosing function, which has a lower number. A module has only one.
            self._owners[id(code)] = (
                next(known, NO_FUNCTION)
                if code.co_name == "<module>"
                else max(known, default=NO_FUNCTION)
            )
        return self._owners[id(code)]

    def _positions_of(self, code: CodeType) -> list[Position]:
        if id(code) not in self._positions:
            self._positions[id(code)] = code, positions_by_offset(code)
        return self._positions[id(code)][1]

    def _row_at(self, code: CodeType, offset: int) -> SiteRow:
        line, end_line, column, end_column = self._positions_of(code)[offset]
        if line is None or end_line is None or code.co_filename == NO_SOURCE:
            return NOWHERE
        if self.rows is None:
            return 0, line, (), 0, UNKNOWN_SCOPE, ""
        if column is None or end_column is None:
            if not has_columns(code):
                raise RuntimeError(f"{code.co_filename}: {MISSING}")
            return NOWHERE
        if self._spans is None:
            site, statement = column, end_column - column
        elif end_column:
            site, statement = _enclosing(
                self._spans, line, column, end_line, end_column
            )
        else:
            return NOWHERE
        if statement and belongs_to_statement(code, offset):
            site = statement
        return self._sites[site]


def _enclosing(
    spans: list[Span], line: int, column: int, end_line: int, end_column: int
) -> tuple[int, int]:
    """Python may move an instruction's start up to an attribute, but not its end."""
    following = bisect_right(spans, (line, column), key=lambda span: span[:2])
    for index in range(following - 1, -1, -1):
        if spans[index][2:4] >= (end_line, end_column):
            return spans[index][4:]
    return 0, 0
