"""Recording where in the source each piece of Python came from.

A site is a place in the source, with what an error there needs to say. A marked node
holds its site's line as `lineno`, and its site's number as `col_offset`.
"""

from __future__ import annotations

import ast
import marshal
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any, Final, TypeAlias, TypeVar

from intopy.emit.comments import is_comment
from intopy.emit.walking import CHILD_FIELDS, CHILDREN, Reader, walk
from intopy.runtime.positions import (
    EMPTY_SCOPE,
    NO_FUNCTION,
    NOWHERE,
    UNKNOWN_SCOPE,
    FunctionInfo,
    Rows,
    SiteRow,
    Span,
)

__all__ = [
    "EMPTY_SCOPE",
    "NO_FUNCTION",
    "FunctionInfo",
    "SiteTable",
    "prepare_for_compile",
    "site_of",
    "source_map_comment",
]

Node = TypeVar("Node", bound=ast.AST)


def site_of(node: ast.AST) -> int:
    """The number of a node's own site, or 0."""
    site: int = getattr(node, "col_offset", 0)
    return site


class SiteTable:
    def __init__(self) -> None:
        # The source function being lowered. Frames of `NO_FUNCTION` are never shown.
        self.function = NO_FUNCTION
        # Its variables in scope, for a language whose collector must know them.
        self.scope = UNKNOWN_SCOPE
        self.functions: list[FunctionInfo] = []
        self.rows: list[SiteRow] = [NOWHERE]
        self.blocks: list[str] = []
        self._numbers: dict[SiteRow, int] = {}

    def add_function(self, info: FunctionInfo) -> int:
        self.functions.append(info)
        return len(self.functions) - 1

    def declare(self, python_name: str) -> None:
        variables = self.functions[self.function].variables
        variables.append((python_name, self.scope))
        self.scope = len(variables) + 1

    def add_block(self, name: str) -> None:
        """Says that a `def` of this name is a piece of the function that calls it."""
        self.blocks.append(name)

    def mark(
        self, node: Node, line: int, names: tuple[str, ...] = (), is_tail: bool = False
    ) -> Node:
        row = self.function, line, names, is_tail, self.scope
        number = self._numbers.get(row)
        if number is None:
            number = self._numbers[row] = len(self.rows)
            self.rows.append(row)
        attributes = node.__dict__
        attributes["lineno"] = line
        attributes["col_offset"] = number
        return node

    site_of = staticmethod(site_of)

    def encode(self) -> bytes:
        """What `SiteMap.decode` needs, for a module that went straight to `compile`."""
        functions = [info.row() for info in self.functions]
        rows: Rows = functions, self.rows, self.blocks, None
        return marshal.dumps(rows)


def prepare_for_compile(module: ast.Module) -> None:
    """Gives every node a position, and removes the comments."""
    module.__dict__.update(lineno=1, col_offset=0)
    comments: list[ast.Expr] = []
    readers = _READERS.copy()
    readers[ast.Expr] = partial(_enter_expression, comments)
    marked: list[Any] = [module]
    for root in marked:
        line, site = root.lineno, root.col_offset
        below = [*readers[type(root)](root)]
        for node in below:
            own, kind = node.__dict__, type(node)
            if "col_offset" not in own:
                own["lineno"] = line
                own["col_offset"] = site
                if kind is not ast.Name and kind is not ast.Constant:
                    below += readers[kind](node)
            elif kind is not ast.Name and kind is not ast.Constant:
                marked.append(node)
    if comments:
        for node in walk([module]):
            if "body" in node.__dict__:
                _remove_comments(node)


def _enter_expression(comments: list[ast.Expr], node: ast.Expr) -> Sequence[ast.AST]:
    if is_comment(node):
        comments.append(node)
    return (node.value,)


def _enter_call(node: ast.Call) -> Sequence[ast.AST]:
    function = node.func
    # Python would move the call's column, were its method on another line.
    if type(function) is ast.Attribute:
        function.lineno = node.lineno
    return [function, *node.args, *node.keywords]


def _enter_headed(node: ast.For | ast.With) -> Sequence[ast.AST]:
    for head in filter(site_of, _heads(node)):
        head.end_col_offset = site_of(head) + node.col_offset
    return CHILDREN[type(node)](node)


# Each gives the children of a node that has its position, and sees to any special need.
_READERS: Final[dict[type[ast.AST], Reader]] = {
    **CHILDREN,
    ast.Call: _enter_call,
    ast.For: _enter_headed,
    ast.With: _enter_headed,
}


def _remove_comments(node: Any) -> None:
    for name in _BLOCK_FIELDS:
        block = getattr(node, name, None)
        if type(block) is list and any(map(is_comment, block)):
            code = [statement for statement in block if not is_comment(statement)]
            filler = ast.Pass(lineno=node.lineno, col_offset=node.col_offset)
            setattr(node, name, code or [filler])


def _heads(node: ast.For | ast.With) -> list[ast.expr]:
    """The expressions whose position Python may give to their statement's steps."""
    if isinstance(node, ast.For):
        return [node.iter]
    return [item.context_expr for item in node.items]


def source_map_comment(
    formatted_text: str, module: ast.Module, sites: SiteTable
) -> str:
    """What to append to a module's final text: black's blank lines, and the map."""
    from intopy.runtime.fingerprints import fingerprint
    from intopy.runtime.source_map import write_source_map

    parsed = ast.parse(formatted_text)
    checksum, nodes = fingerprint(formatted_text, parsed)
    indexes = dict(zip(nodes, count()))
    numbers = {0: 0}
    spans: list[Span] = []
    found = sorted(_marked_twins(module, parsed), key=_outer_first)
    for twin, site, statement in found:
        number = numbers.setdefault(site, len(numbers))
        start, end = (twin.lineno, twin.col_offset), twin.end_lineno
        spans.append((*start, end, twin.end_col_offset, number, numbers[statement]))
    functions = [info.row() for info in sites.functions]
    rows = functions, [sites.rows[site] for site in numbers], sites.blocks, spans
    gap = "\n\n" if _ends_in_definition(parsed) else "\n" if formatted_text else ""
    covered = [indexes[twin] for twin, _, _ in found]
    return gap + write_source_map(formatted_text, rows, checksum, covered)


# A node of the parsed text, its site, and the site of the statement that it heads.
_Twin: TypeAlias = tuple[Any, int, int]


def _outer_first(marked: _Twin) -> tuple[int, int, int, int]:
    node = marked[0]
    return node.lineno, node.col_offset, -node.end_lineno, -node.end_col_offset


def _marked_twins(module: ast.Module, parsed: ast.Module) -> Iterator[_Twin]:
    """Walks a tree beside the tree of its text, parents first."""
    pending: list[tuple[Any, Any, int, bool]] = [(module, parsed, 0, False)]
    for node, twin, outer, is_head in pending:
        attributes = node.__dict__
        site = attributes.get("col_offset") or outer
        if site != outer and hasattr(twin, "end_col_offset"):
            yield twin, site, outer if is_head else 0
        kind = type(node)
        # A constant may come back as an operation, and an f-string in other pieces.
        if kind is not type(twin):
            continue
        if kind is ast.JoinedStr:
            fields = zip(_fields_of(node), _fields_of(twin), strict=True)
            pending += ((field, other, site, False) for field, other in fields)
            continue
        for name in CHILD_FIELDS[kind]:
            children = attributes.get(name)
            if not children:
                continue
            twins = getattr(twin, name)
            if type(children) is list:
                if name in _BLOCK_FIELDS:
                    children = [child for child in children if not is_comment(child)]
                for child, other in zip(children, twins, strict=False):
                    if child is not None:
                        pending.append((child, other, site, False))
            elif type(children) is not ast.Name or "col_offset" in children.__dict__:
                is_head = name in _HEAD_FIELDS and kind in (ast.For, ast.withitem)
                pending.append((children, twins, site, is_head))


_HEAD_FIELDS: Final = ("iter", "context_expr")
_BLOCK_FIELDS: Final = ("body", "orelse", "finalbody")


def _fields_of(string: ast.JoinedStr) -> list[ast.expr]:
    return [part.value for part in string.values if type(part) is ast.FormattedValue]


def _ends_in_definition(node: ast.AST) -> bool:
    while not isinstance(node, ast.FunctionDef | ast.ClassDef):
        names = ("finalbody", "orelse", "handlers", "body")
        block = next(filter(None, (getattr(node, name, None) for name in names)), None)
        if block is None:
            return False
        node = block[-1]
    return True
