"""An f-string with a width or a precision formats only that part generically.

mypyc would call `str.format` for each of its parts, which parses a template each time.
It does the same for an f-string of one part. In any other it calls `str`, so those are
split too if some class has a `__format__` that could tell.
"""

from __future__ import annotations

import ast
import re
from itertools import groupby
from typing import Final

from intopy.emit.idioms.trees import replace_below
from intopy.emit.walking import walk
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import add_to_top, call

_FORMAT: Final = "from builtins import format as _intopy_format"
_WIDTH: Final = re.compile(r"(0?)([0-9]{0,2})d?")
_PAD: Final = """
from builtins import len as _intopy_len, type as _intopy_type
def _intopy_pad(value: object, specification: str, width: int, fill: str) -> str:
    if _intopy_type(value) is not int or value < 0:
        return _intopy_format(value, specification)
    digits = str(value)
    missing = width - _intopy_len(digits)
    return fill * missing + digits if missing > 0 else digits
"""


def split_formats(package: Package) -> None:
    splits_all = any(
        "__format__" in it.text for it in package.modules.values() if not it.is_helper
    )
    for module in package.compiled:
        nodes = walk([module.tree])
        strings = [it for it in nodes if isinstance(it, ast.JoinedStr)]
        # Before Python 3.12, the quotes within an f-string soon run out.
        kept = set(walk(part for it in strings for part in it.values))
        changes: dict[ast.AST, ast.expr] = {
            it: ast.copy_location(_joined(module, it, splits_all), it)
            for it in strings
            if it not in kept
            and (
                splits_all or _is_bare(it.values) or any(map(_specification, it.values))
            )
        }
        replace_below([module.tree], changes)


def _specification(part: ast.expr) -> str:
    match part:
        case ast.FormattedValue(_, -1, ast.JoinedStr([ast.Constant(str(text))])):
            return text
    return ""


def _is_bare(parts: list[ast.expr]) -> bool:
    match parts:
        case [ast.FormattedValue(_, -1, None)]:
            return True
    return False


def _joined(module: Module, string: ast.JoinedStr, splits_all: bool) -> ast.expr:
    def is_alone(part: ast.expr) -> bool:
        return bool(_specification(part)) or (splits_all and _is_bare([part]))

    pieces: list[ast.expr] = []
    for are_alone, group in groupby(string.values, is_alone):
        parts = list(group)
        if are_alone or _is_bare(parts):
            values = (it for it in parts if isinstance(it, ast.FormattedValue))
            pieces += (
                _formatted(module, it.value, _specification(it)) for it in values
            )
        else:
            pieces.append(ast.JoinedStr(parts))
    return (
        pieces[0] if len(pieces) == 1 else call("''.join", ast.List(pieces, ast.Load()))
    )


def _formatted(module: Module, value: ast.expr, text: str) -> ast.expr:
    add_to_top(module, _FORMAT)
    if width := _WIDTH.fullmatch(text):
        add_to_top(module, _PAD)
        parts = text, int(width[2] or 0), width[1] or " "
        return call("_intopy_pad", value, *map(ast.Constant, parts))
    return call("_intopy_format", value, ast.Constant(text))
