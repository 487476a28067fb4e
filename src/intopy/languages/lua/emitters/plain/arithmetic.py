"""Arithmetic, bitwise operators and `#`, each by the strategy that its node names."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.languages.lua.emitters.plain.context import Emitter
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.operators import Operator
from intopy.languages.lua.types.lattice import FLOAT, INTEGER, NUMBER, STRING, TABLE


def arithmetic(
    emitter: Emitter, node: ir.Arithmetic, codes: list[ast.expr]
) -> ast.expr:
    operator, strategy = node.operator, node.strategy
    if strategy == "general":
        return emitter.mark(emitter.helper(operator.helper, *codes), node.site)
    static = NUMBER if node.type.may_be(FLOAT) else INTEGER
    pairs = zip(node.operands, codes, strict=True)
    codes = [emitter.coerce(operand, code, static) for operand, code in pairs]
    if strategy == "float":
        return emitter.helper(f"float_{operator.helper}", *codes)
    if strategy == "integer":
        call = emitter.helper(f"integer_{operator.helper}", *codes)
        return emitter.mark(call, node.site)
    if strategy == "converted":
        codes[0] = build.call(build.name("float"), codes[0])
    return native(operator, *codes)


def native(operator: Operator, *codes: ast.expr) -> ast.expr:
    """Python's own operator."""
    if isinstance(operator.python, ast.unaryop):
        return ast.UnaryOp(operator.python, codes[0])
    if isinstance(operator.python, ast.cmpop):
        return build.compare(codes[0], operator.python, codes[1])
    assert operator.python is not None
    return ast.BinOp(codes[0], operator.python, codes[1])


def wrap(emitter: Emitter, node: ir.Wrap, codes: list[ast.expr]) -> ast.expr:
    return emitter.helper("wrap" if emitter.version.has_integers else "rounded", *codes)


def length(emitter: Emitter, node: ir.Length, codes: list[ast.expr]) -> ast.expr:
    operand, code = node.operand, codes[0]
    if node.strategy == "general":
        return emitter.mark(emitter.helper("length", code), node.site)
    if node.strategy == "raw":
        return emitter.helper("raw_length", emitter.coerce(operand, code, TABLE))
    if operand.type.kinds == STRING:
        code = emitter.coerce(operand, code, STRING)
    return build.call(build.name("len"), code)
