"""Calls, and lists of values.

call(f, x)                            the first result of an unknown function
callee(f)(x)    method(o, "m")(x)     all of its results
tail_function(f)(x)                   likewise, in constant stack
f(x)                                  a known function
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.plain.context import Emitter
from intopy.languages.lua.ir import nodes as ir

INLINE: Final = "intopy.runtime.lua.inline"


def library(emitter: Emitter, node: ir.Library) -> ast.expr:
    return emitter.library(node.member)


def intrinsic(emitter: Emitter, node: ir.Intrinsic, codes: list[ast.expr]) -> ast.expr:
    return ast.Call(emitter.imports.use(INLINE, node.name), codes, [])


def probe(emitter: Emitter, node: ir.Probe, codes: list[ast.expr]) -> ast.expr:
    probes = emitter.imports.use("intopy.runtime.lua.recording", "probes")
    return ast.Call(build.subscript(probes, ast.Constant(node.number)), codes, [])


def method(emitter: Emitter, node: ir.Method, codes: list[ast.expr]) -> ast.expr:
    return emitter.mark(emitter.helper("method", *codes), node.site)


def mark(emitter: Emitter, code: ast.Call, node: ir.Call) -> ast.Call:
    return emitter.sites.mark(code, node.site.line, node.site.names, node.is_tail)


def is_direct(emitter: Emitter, node: ir.Call) -> bool:
    is_known = node.signature is not None or node.member is not None
    return is_known or emitter.is_callable(node.callee)


def has_spread(node: ir.Call) -> bool:
    return bool(node.arguments) and type(node.arguments[-1]) is ir.Spread


def call(emitter: Emitter, node: ir.Call, codes: list[ast.expr]) -> ast.Call:
    return all_results(emitter, node, codes, is_direct(emitter, node))


def all_results(
    emitter: Emitter, node: ir.Call, codes: list[ast.expr], is_callable: bool
) -> ast.Call:
    function = codes[0]
    if node.is_unbounded:
        function = emitter.helper("tail_function", function)
    elif not is_callable:
        function = emitter.helper("callee", function)
    return mark(emitter, ast.Call(function, codes[1:], []), node)


def first(emitter: Emitter, node: ir.First) -> ast.expr:
    source = node.source
    if type(source) is ir.Call:
        codes = emitter.values([source.callee, *source.arguments])
        return first_result(emitter, node, codes)
    return first_of(emitter, node, *emitter.values([source]))


def first_result(emitter: Emitter, node: ir.First, codes: list[ast.expr]) -> ast.expr:
    """`codes` are those of the call's operands."""
    source = node.source
    assert type(source) is ir.Call
    if is_direct(emitter, source) or has_spread(source):
        return first_of(emitter, node, call(emitter, source, codes))
    return mark(emitter, emitter.helper("call", *codes), source)


def first_of(emitter: Emitter, node: ir.First, results: ast.expr) -> ast.expr:
    if node.is_present:
        return build.subscript(results, ast.Constant(0))
    return emitter.helper("first", results)


def spread(emitter: Emitter, node: ir.Spread, codes: list[ast.expr]) -> ast.expr:
    return build.starred(
        codes[0] if node.is_tuple else emitter.helper("spread", *codes)
    )


def pack(emitter: Emitter, node: ir.Pack, codes: list[ast.expr]) -> ast.expr:
    if len(codes) == 1 and type(codes[0]) is ast.Starred:
        return codes[0].value
    return build.tuple_of(codes)
