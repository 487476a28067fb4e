"""Moves a choice between literal formats out of the call, so each has a plain form.

string.format(wide and "%9d" or "%d", n)        f"{n:9}" if wide else f"{n}"
"""

from __future__ import annotations

from dataclasses import replace

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import in_place_of, library_call, transform
from intopy.languages.lua.types.lattice import ANY


def split_formats(program: linked.Program) -> None:
    for module in program.modules.values():
        transform(module.chunk.main.body, _split)


def _split(node: ir.Expression) -> ir.Expression:
    if type(node) is not ir.Call or node.packing != "single":
        return node
    match library_call(node, "string.format"):
        case [
            ir.Conditional(
                test=test,
                when_true=ir.Constant(value=str()) as first,
                when_false=ir.Constant(value=str()) as second,
            ),
            *values,
        ] if all(type(each) is ir.Read for each in values):
            arms = (_with_format(node, each) for each in (first, second))
            return in_place_of(node, ir.Conditional(ANY, ir.EFFECTFUL, test, *arms))
    return node


def _with_format(call: ir.Call, layout: ir.Constant) -> ir.Expression:
    """Each arm has nodes of its own, since it may narrow their types."""
    values = (in_place_of(each, replace(each)) for each in call.arguments[1:])
    return replace(call, callee=replace(call.callee), arguments=[layout, *values])
