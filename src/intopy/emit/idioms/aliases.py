"""Names for the long types of functions that a module's annotations repeat."""

from __future__ import annotations

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Set
from copy import deepcopy
from typing import Final

from intopy.emit import build
from intopy.emit.idioms.trees import names_in, replace_children
from intopy.emit.walking import walk

# In characters.
_LONGEST_REPEATED: Final = 44


def name_function_types(
    module: ast.Module, taken: Container[str], variables: Set[str]
) -> dict[str, ast.expr]:
    """Has the annotations use aliases, and gives what those stand for.

    A type with one of the type `variables` is left alone.
    """
    uses: dict[str, list[tuple[ast.AST, ast.expr, str]]] = defaultdict(list)
    for holder, hint, note in _annotations(module):
        for code in _function_types(note):
            if names_in(code).isdisjoint(variables):
                uses[ast.unparse(code)].append((holder, code, hint))
    aliases: dict[str, ast.expr] = {}
    for text, found in uses.items():
        if len(found) < 2 or len(text) <= _LONGEST_REPEATED:
            continue
        hint = Counter(hint for _, _, hint in found).most_common(1)[0][0]
        stem = "".join(map(str.capitalize, re.findall("[A-Z]?[a-z]+|[A-Z]+", hint)))
        for name in (stem, f"{stem}Function") if len(stem) > 2 else ("Callback",):
            if name not in taken and name not in aliases:
                aliases[name] = found[0][1]
                for holder, code, _ in found:
                    _replace(holder, code, name)
                break
    return aliases


def define_alias(name: str, code: ast.expr, late: Set[str]) -> ast.stmt:
    """For a place where the names in `late` are not yet defined."""
    return build.assign(name, _quoted(deepcopy(code), late))


def _annotations(module: ast.Module) -> Iterator[tuple[ast.AST, str, ast.expr]]:
    """Each with what holds it, and the name that it describes."""
    for node in walk([module]):
        match node:
            case ast.arg(name, ast.expr() as note) | ast.AnnAssign(
                ast.Name(name) | ast.Attribute(attr=name), note
            ):
                is_direct = type(note) is ast.BinOp or _is_function_type(note)
                yield node, name if is_direct else name.removesuffix("s"), note


def _is_function_type(node: ast.AST) -> bool:
    return type(node) is ast.Subscript and names_in(node.value) == {"Callable"}


def _function_types(note: ast.AST) -> Iterator[ast.expr]:
    """The outermost ones."""
    if isinstance(note, ast.expr) and _is_function_type(note):
        yield note
    else:
        for part in ast.iter_child_nodes(note):
            yield from _function_types(part)


def _replace(holder: ast.AST, code: ast.expr, name: str) -> None:
    for node in walk([holder]):
        replace_children(node, lambda it: build.name(name) if it is code else it)


def _quoted(code: ast.expr, late: Set[str]) -> ast.expr:
    """With a string for each part that can't be evaluated yet."""
    if type(code) is ast.BinOp or type(code) is ast.Name or type(code) is ast.Attribute:
        return (
            code if late.isdisjoint(names_in(code)) else ast.Constant(ast.unparse(code))
        )
    if type(code) is ast.Subscript and not late.isdisjoint(names_in(code.value)):
        return ast.Constant(ast.unparse(code))
    replace_children(code, lambda part: _quoted(part, late))
    return code
