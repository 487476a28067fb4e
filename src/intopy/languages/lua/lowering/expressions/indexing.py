"""Reading and storing the fields of tables, and globals."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Literal

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import A_TABLE, boxed, effect_of, string
from intopy.languages.lua.lowering import charges
from intopy.languages.lua.lowering.context import Lowering
from intopy.languages.lua.lowering.operands import (
    describe,
    describe_variable,
    follow,
    is_read_late,
)
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY
from intopy.languages.lua.types.tables import Position


@dataclass(slots=True)
class Place:
    """A field, with its table and key lowered."""

    table: ir.Expression
    key: ir.Expression
    description: str
    is_raw: bool = False
    # Whether Lua reads each of the two only when it stores.
    is_late: tuple[bool, bool] = (False, False)
    span: ir.Span | None = None
    position: Position = "anywhere"

    def early_parts(self) -> list[ir.Expression]:
        """Those that Lua evaluates before the value that it stores."""
        parts = [] if self.is_late[0] else [self.table]
        return parts if self.is_late[1] else [*parts, self.key]

    def replace_early_parts(self, parts: list[ir.Expression]) -> None:
        if not self.is_late[1]:
            self.key = parts.pop()
        if not self.is_late[0]:
            self.table = parts.pop()


def place(lowering: Lowering, target: nodes.Index | nodes.Name) -> Place:
    if type(target) is nodes.Name:
        environment = lowering.scopes.globals[target]
        holder = lowering.read(environment, ANY)
        if holder.local.is_view:
            holder.is_view, holder.type = True, A_TABLE
        return Place(
            boxed(holder),
            string(target.name),
            describe_variable(lowering, environment),
            is_late=(True, True),
            span=lowering.span(target),
        )
    when = lowering.primitives.version.reads_upvalue_table
    is_variable = when != "first" and target.table in lowering.scopes.locals
    waits = when == "at the store" or type(target.key) is nodes.String
    is_own = is_read_late(lowering, target.table)
    table = lowering.value(target.table)
    table, key = follow(lowering, table, is_own or is_variable, target.key)
    is_late = (
        is_own or (is_variable and waits),
        is_read_late(lowering, target.key),
    )
    if is_late[1] and not key.is_stable:
        key = charges.key_in_place(lowering, key)
    elif lowering.limits is not None and not _is_past_the_end(lowering, target):
        earlier = [] if is_late[0] else [table]
        key = lowering.out.after(earlier, partial(charges.key, lowering, key))
        table = earlier[0] if earlier else table
    is_raw = target in lowering.facts.raw_accesses
    description = describe(lowering, target.table)
    span, position = lowering.span(target), lowering.facts.positions.get(target)
    return Place(table, key, description, is_raw, is_late, span, position or "anywhere")


def read(lowering: Lowering, expression: nodes.Index | nodes.Name) -> ir.Index:
    if (
        type(expression) is nodes.Index
        and type(expression.key) is nodes.String
        and lowering.limits is None
    ):
        # The commonest read, whose key can neither change the table nor cost.
        table, key = lowering.value(expression.table), string(expression.key.value)
        is_raw = expression in lowering.facts.raw_accesses
        field = Place(table, key, describe(lowering, expression.table), is_raw)
    else:
        field = place(lowering, expression)
    return ir.Index(
        lowering.facts.type_of(expression),
        effect_of(field.table, field.key) if field.is_raw else ir.EFFECTFUL,
        field.table,
        field.key,
        ir.Site(expression.line, (field.description,)),
        field.is_raw,
    )


def assign(
    lowering: Lowering,
    target: nodes.Index | nodes.Name,
    source: nodes.Expression,
    hint: str,
) -> None:
    field = place(lowering, target)
    early = field.early_parts()
    value = lowering.out.after(early, lambda: lowering.value(source, hint))
    field.replace_early_parts(early)
    if (
        not field.key.is_stable
        and field.table.is_stable
        and (value.is_stable or (value.effect == ir.PURE and field.is_raw))
        and _is_past_the_end(lowering, target)
    ):
        site = ir.Site(lowering.line, (field.description,))
        lowering.emit(ir.Append(lowering.line, field.table, value, site, field.span))
    else:
        lowering.emit(store(lowering, field, value))


def _is_past_the_end(lowering: Lowering, target: nodes.Index | nodes.Name) -> bool:
    """Whether it is `t[#t + 1]`, with one line for any error."""
    match target:
        case nodes.Index(
            table=nodes.Name() as table,
            key=nodes.Binary(
                operator="+",
                left=nodes.Unary(
                    operator="#", operand=nodes.Name() as measured
                ) as length,
                right=nodes.Number(value=int(1)),
            ) as key,
        ) if (
            length.line == key.line == lowering.line
        ):
            variables = lowering.scopes.locals
            return table in variables and variables[table] is variables.get(measured)
    return False


def store(lowering: Lowering, field: Place, value: ir.Expression) -> ir.Store:
    early = [part for part in field.early_parts() if not part.is_stable]
    shows_order = (
        early and not value.is_stable and effect_of(*early, value) == ir.EFFECTFUL
    )
    order: Literal["any", "value_first", "value_last"] = "any"
    if (field.is_late[0] and not field.table.is_stable) or (
        field.is_late[1] and not field.key.is_stable
    ):
        order = "value_first"
        if shows_order:
            field.replace_early_parts([*map(lowering.save, field.early_parts())])
    elif shows_order:
        order = "value_last"
    line = lowering.line
    site = ir.Site(line, (field.description,))
    node = ir.Store(line, field.table, field.key, value, site, field.is_raw, order)
    node.span, node.position = field.span, field.position
    return node
