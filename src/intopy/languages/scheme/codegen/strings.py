"""String operations on Python's `str`, with a `String` made only for the result."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.scheme import kinds as k
from intopy.languages.scheme import nodes
from intopy.languages.scheme.codegen.arithmetic import ORDERS
from intopy.languages.scheme.codegen.context import Lowering, Operand
from intopy.languages.scheme.codegen.guards import checked
from intopy.runtime.scheme.values import String

MUTATORS: Final = ("string-set!", "string-fill!", "string-copy!", "eval", "load")
_COMPARISONS: Final = {f"string{sign}?": order for sign, order in ORDERS.items()}
_MOST_PIECES: Final = 32


def with_bare_text(name: str, arguments: list[nodes.Node]) -> list[nodes.Node]:
    """The arguments, with a plain `str` for each literal that is only read."""
    count = len(arguments) if _reads_texts(name, len(arguments)) else 0
    if name in ("display", "error"):
        count = 1
    elif name in _COMPARISONS and type(arguments[0]) is nodes.Constant:
        count = min(count, 1)  # A type checker rejects `"a" == "b"`.
    return [
        (
            nodes.Constant(each.value.text)
            if at < count
            and type(each) is nodes.Constant
            and type(each.value) is String
            else each
        )
        for at, each in enumerate(arguments)
    ]


def _reads_texts(name: str, count: int) -> bool:
    if name == "string-append":
        return 0 < count <= _MOST_PIECES
    return name in _COMPARISONS and count == 2


def _text(lowering: Lowering, operand: Operand) -> ast.expr:
    match operand.expression:
        case ast.Constant(str()) if operand.kinds == k.ANY:
            return operand.expression
        case ast.Call(ast.Name(called), [text]):
            if lowering.module.imports.origins.get(called, ("", ""))[1] == "String":
                return text
    if not lowering.is_optimised and not operand.within(k.STRING):
        return lowering.helper("values", "as_text", operand.expression)
    is_bare = lowering.are_strings_constant and lowering.is_direct
    field = "characters" if is_bare else "text"
    return build.attribute(checked(lowering, operand, k.STRING), field)


def native(lowering: Lowering, name: str, operands: list[Operand]) -> ast.expr | None:
    if _reads_texts(name, len(operands)):
        text, *others = [_text(lowering, each) for each in operands]
        if name in _COMPARISONS:
            return build.compare(text, _COMPARISONS[name], others[0])
        for other in others:
            text = ast.BinOp(text, ast.Add(), other)
    elif name == "number->string" and len(operands) == 1 and operands[0].within(k.INT):
        text = lowering.helper("numerals", "decimal", operands[0].expression)
    elif name == "substring" and len(operands) == 3 and lowering.are_strings_constant:
        whole = _text(lowering, operands[0])
        bounds = [checked(lowering, each, k.NATURAL) for each in operands[1:]]
        text = lowering.helper("text", "between", whole, *bounds)
    else:
        return None
    return lowering.helper("values", "String", text)
