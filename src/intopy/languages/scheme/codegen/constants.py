"""Literals. Those that are objects are made once, at the top of the module."""

from __future__ import annotations

import ast
import math
import re

from intopy.emit import build
from intopy.languages.scheme import nodes
from intopy.languages.scheme.codegen.context import Lowering
from intopy.languages.scheme.names import python_name
from intopy.runtime.scheme.printer import to_text
from intopy.runtime.scheme.tower import ExactComplex, Ratio, parts
from intopy.runtime.scheme.values import NIL, Pair, String, Symbol, Value


def literal(lowering: Lowering, node: nodes.Constant) -> ast.expr:
    value = node.value
    if value is None or value is NIL or isinstance(value, int | float | str):
        return _built(lowering, value)
    is_run_once = lowering.current.function is None and not lowering.current.loops
    if is_run_once and lowering.injected is None and type(value) is not Symbol:
        return _built(lowering, value)
    key = value if type(value) is Symbol else id(value)
    if key not in lowering.constant_names:
        name = lowering.constant_names[key] = lowering.module.names.fresh(_hint(value))
        lowering.module.shared.add(name)
        if lowering.injected is None:
            lowering.constants.append(build.assign(name, _built(lowering, value)))
        else:
            lowering.injected[name] = value
    return build.name(lowering.constant_names[key])


def _hint(value: Value) -> str:
    if type(value) is Symbol:
        return (
            python_name(value.name).strip("_").upper().lstrip("0123456789_") or "SYMBOL"
        )
    if type(value) is String:
        return "_".join(["TEXT", *re.findall("[A-Za-z]+", value.text[:40])[:3]]).upper()
    return (
        "LIST"
        if type(value) is Pair
        else "VECTOR" if type(value) is list else "CONSTANT"
    )


def _built(lowering: Lowering, value: Value) -> ast.expr:
    if value is NIL:
        return lowering.runtime("values", "NIL")
    if type(value) is float and not math.isfinite(value):
        return build.call(build.name("float"), ast.Constant(str(value)))
    if type(value) is int and value.bit_length() > 2000:
        # Python would refuse so many decimal digits.
        return build.call(build.name("int"), ast.Constant(hex(value)), ast.Constant(16))
    if value is None or isinstance(value, int | float | str):
        return build.constant(value)
    if type(value) is Symbol:
        return lowering.helper("values", "symbol", ast.Constant(value.name))
    if type(value) is String:
        return lowering.helper("values", "String", ast.Constant(value.text))
    if type(value) is bytearray:
        return build.call(build.name("bytearray"), ast.Constant(bytes(value)))
    if isinstance(value, Ratio | complex | ExactComplex):
        pieces = value.as_integer_ratio() if type(value) is Ratio else parts(value)
        kind = type(value).__name__
        maker = (
            build.name(kind) if kind == "complex" else lowering.runtime("tower", kind)
        )
        return build.call(maker, *(_built(lowering, piece) for piece in pieces))
    text = ast.Constant(to_text(value, labelling="shared"))
    reader = "quoted_list" if type(value) is Pair else "quoted_vector"
    return lowering.helper("reader", reader, text)
