"""A search by a constant pattern first looks for a mark that every match has.

Most texts have nothing to escape or replace, and `re` takes long to say so.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from string import ascii_letters, digits
from typing import Any, Final

from intopy.emit.idioms.trees import replace_children
from intopy.emit.walking import CHILDREN, walk
from intopy.host.building.inference import Types
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.constants import find_patterns
from intopy.host.building.rewrites.editing import (
    COMPREHENSIONS,
    SCOPES,
    Function,
    add_to_top,
    call,
    expression,
)

# Looking for any of these would seldom save a search.
_COMMON: Final = {*map(ord, f"{ascii_letters}{digits} ")}
# It is read before anything else can assign it.
_TEXT: Final = "_intopy_text"
_HAS_MARK: Final = """
from builtins import len as _intopy_len, ord as _intopy_ord
def _intopy_has_mark(text: str, is_mark: str) -> bool:
    at = 0
    while at < _intopy_len(text):
        code = _intopy_ord(text[at])
        if code < 128 and _intopy_ord(is_mark[code]) == 49:
            return True
        at += 1
    return False
"""


def look_for_marks(package: Package) -> None:
    types, patterns = package.types, find_patterns(package)
    seen: set[ast.AST] = set()

    def guarded(module: Module, node: ast.expr) -> ast.expr:
        match node:
            case ast.Call(ast.Attribute(owner), _, []) if node not in seen:
                pattern = patterns.get(types.full_name(owner))
                if pattern and (marks := _marks(pattern, node, types)):
                    seen.add(node)
                    return _guarded(module, node, marks)
        return node

    for module in package.compiled:
        for function in walk([module.tree]):
            pending: list[ast.AST] = (
                [*function.body] if isinstance(function, Function) else []
            )
            for node in pending:
                # Not every part of a comprehension may assign.
                if not isinstance(node, SCOPES + COMPREHENSIONS):
                    replace_children(node, partial(guarded, module))
                    pending += CHILDREN[type(node)](node)


def _marks(pattern: re.Pattern[str], search: ast.Call, types: Types) -> set[int]:
    """Every match has one of these codes. There are none if the call must be made."""
    match search:
        case ast.Call(ast.Attribute(_, "sub"), [ast.Constant(str(template)), text]):
            try:
                pattern.sub(template, "")
            except (re.error, IndexError):
                return set()
        case ast.Call(ast.Attribute(_, "sub"), [ast.Lambda(given), text]):
            if given.defaults or given.kw_defaults:
                return set()
        case ast.Call(ast.Attribute(_, "search"), [text]):
            pass
        case _:
            return set()
    if not types.has_class(text, "builtins.str"):
        return set()
    items = import_module("re._parser").parse(pattern.pattern)
    rare = (it for it in _needed(items) if max(it) < 128 and it.isdisjoint(_COMMON))
    return min(rare, key=len, default=set())


def _needed(items: Any) -> Iterator[set[int]]:
    """`items` are from `re`'s parser. It stops at an anchor, which spares a scan."""
    for operation, value in items:
        match operation.name, value:
            case "AT", anchor if anchor.name.startswith("AT_BEGINNING"):
                return
            case "LITERAL", code:
                yield {code}
            case "IN", members if all(
                kind.name in ("LITERAL", "RANGE") for kind, _ in members
            ):
                ends = [it if type(it) is tuple else (it, it) for _, it in members]
                yield {code for low, high in ends for code in range(low, high + 1)}
            case "SUBPATTERN", (_, 0, 0, inner):
                yield from _needed(inner)
            case "MAX_REPEAT" | "MIN_REPEAT", (least, _, inner) if least:
                yield from _needed(inner)


def _guarded(module: Module, search: ast.Call, marks: set[int]) -> ast.expr:
    *replacement, given = search.args
    text = ast.NamedExpr(ast.Name(_TEXT, ast.Store()), given)
    test: ast.expr = ast.Compare(ast.Constant(chr(min(marks))), [ast.In()], [text])
    if len(marks) > 1:
        add_to_top(module, _HAS_MARK)
        table = "".join("01"[code in marks] for code in range(128))
        test = call("_intopy_has_mark", text, ast.Constant(table))
    search.args[-1] = expression(_TEXT)
    unmatched = expression(_TEXT if replacement else "None")
    return ast.copy_location(ast.IfExp(test, search, unmatched), search)
