"""Offers a loop that only copies or fills a table to the runtime, to do at once.

if not copy_all(pairs, source, target):
    for key, value in entries(pairs, source):
        target[key] = value
"""

from __future__ import annotations

from intopy.languages.lua.ir import building
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body, without_comments


def try_in_bulk(loop: ir.Statement) -> Body | None:
    if type(loop) is not ir.For or type(loop.source) is ir.Iterate:
        return None
    match without_comments(loop.body):
        case [
            ir.Store(
                table=ir.Read() as table,
                key=ir.Read(local=key),
                value=ir.Read() | ir.Constant() as item,
            )
        ] if (
            key is loop.targets[0] and table.local not in loop.targets
        ):
            copied = item.local if type(item) is ir.Read else None
        case _:
            return None
    before: Body = []

    def held(value: ir.Expression) -> ir.Expression:
        """The loop may need it again."""
        if value.is_stable:
            return value
        temporary = building.temporary("operand", value.type)
        before.append(ir.Save(loop.line, temporary, value))
        return temporary

    match loop.source:
        case ir.Entries(walks="pairs") as source if (
            loop.targets[1:] == [copied] and type(source.argument) is not ir.Spread
        ):
            source.function = held(source.function)
            source.argument = held(source.argument)
            name, operands = "copy_all", [source.function, source.argument, table]
        case ir.Range(bounds=[ir.Constant(value=int(1)), limit]) as span if (
            copied is not key and span.bounds[0].constant is not None
        ):
            span.bounds[1] = held(limit)
            name, operands = "fill", [table, span.bounds[1], item]
        case _:
            return None
    is_done = ir.Intrinsic(building.A_BOOLEAN, ir.EFFECTFUL, name, operands)
    is_refused = building.negation(building.unboxed(is_done))
    return [*before, building.when(loop.line, is_refused, [loop])]
