"""Table constructors.

new_table(item, name=value)      keyed_table((key, value), items=(item,))
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua import nodes
from intopy.languages.lua.codegen import calls, expressions, indexing
from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.codegen.operands import Operand
from intopy.languages.lua.types.lattice import FLOAT, NIL, TABLE, Type

# CPython compares every keyword of a call with every other.
_MAX_KEYWORDS: Final = 128


def construct(lowering: Lowering, table: nodes.Table, hint: str) -> Operand:
    fields = table.fields
    rest = None
    if fields and fields[-1].key is None and calls.is_open(lowering, fields[-1].value):
        fields, rest = fields[:-1], fields[-1].value
    operands = lowering.out.extend(
        [], _parts(fields, hint), lambda part: expressions.value(lowering, *part)
    )
    last: list[ast.expr] = []
    if rest is not None:
        many = lowering.out.after(operands, lambda: calls.all_values(lowering, rest))
        operands.append(many.operand)
    _keep_order(lowering, table.fields, operands)
    if rest is not None:
        many.operand = operands.pop()
        last.append(calls.spread(lowering, many))
    items: list[ast.expr] = []
    entries: list[tuple[ast.expr, ast.expr]] = []
    is_pure = rest is None and all(operand.is_pure for operand in operands)
    remaining = iter(operands)
    for field in fields:
        operand = next(remaining)
        if field.key is None:
            items.append(lowering.lua(operand))
        else:
            is_pure = is_pure and not operand.type.may_be(NIL | FLOAT)
            entries.append((lowering.lua(operand), lowering.lua(next(remaining))))
    node = _call(lowering, items + last, entries)
    return Operand(lowering.mark(node, table.line), Type(TABLE), TABLE, is_pure)


def _parts(fields: list[nodes.Field], hint: str) -> list[tuple[nodes.Expression, str]]:
    parts: list[tuple[nodes.Expression, str]] = []
    for field in fields:
        name = hint
        if field.key is not None:
            parts.append((field.key, ""))
            if type(field.key) is nodes.String:
                name = identifier_or(field.key.value, hint)
        parts.append((field.value, name))
    return parts


def identifier_or(text: str, default: str) -> str:
    name = text.strip("_")
    return name if name.isascii() and name.isidentifier() else default


def _keep_order(
    lowering: Lowering, fields: list[nodes.Field], operands: list[Operand]
) -> None:
    """Python takes items and keyed fields apart, so saves them where that shows."""
    is_keyed = [
        field.key is not None
        for field in fields
        for _ in range(1 + (field.key is not None))
    ]
    moving = [index for index, operand in enumerate(operands) if not operand.is_stable]
    if len({is_keyed[index] for index in moving}) == 2 and not all(
        operands[index].is_pure for index in moving
    ):
        for index in moving[:-1]:
            operands[index] = lowering.save(operands[index])


def _call(
    lowering: Lowering, items: list[ast.expr], entries: list[tuple[ast.expr, ast.expr]]
) -> ast.Call:
    names = [indexing.attribute_name(key) for key, _ in entries]
    if None not in names and len(set(names)) == len(names) <= _MAX_KEYWORDS:
        named = [
            ast.keyword(name, value)
            for name, (_, value) in zip(names, entries, strict=True)
        ]
        return ast.Call(lowering.runtime("new_table"), items, named)
    node = lowering.helper("keyed_table", *map(build.tuple_of, entries))
    if items:
        node.keywords.append(ast.keyword("items", build.tuple_of(items)))
    return node
