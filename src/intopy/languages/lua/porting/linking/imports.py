"""Turns calls of `require` into imports."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_bodies,
    in_place_of,
    library_call,
    transform_operands,
    with_operands,
    without_adjustment,
)
from intopy.languages.lua.ir.walking import Body, operands
from intopy.languages.lua.porting.cleanup.effects import is_inert_itself
from intopy.languages.lua.porting.cleanup.variables import top_level
from intopy.languages.lua.porting.linking.planning.sources import Load
from intopy.languages.lua.porting.linking.results import true
from intopy.languages.lua.types.lattice import ANY


class Importer:
    """Links the loads of one module. Any that it can't stays a call."""

    def __init__(
        self,
        module: linked.Module,
        loads: Mapping[tuple[int, int], Load],
        modules: Mapping[str, linked.Module],
    ) -> None:
        self._module, self._loads, self._modules = module, loads, modules
        self._left: set[Load] = set()

    def run(self) -> set[Load]:
        """Gives those that are left."""
        for body in all_bodies(top_level(self._module)):
            body[:] = [new for old in body for new in self._statement(old)]
        return self._left

    def _load(self, node: Node) -> Load | None:
        if type(node) is not ir.Call or node.span is None:
            return None
        load = self._loads.get((node.span.start, node.span.end))
        return load if load is not None and load.file in self._modules else None

    def _value(self, load: Load) -> ir.Expression:
        module = self._modules[load.file]
        if module.result is not None:
            return linked.ModuleValue(ANY, ir.STABLE, module)
        return true() if load.name else building.nil()

    def _import(self, load: Load, line: int) -> ir.Statement:
        return linked.Import(line, self._modules[load.file])

    def _statement(self, statement: ir.Statement) -> Body:
        line = statement.line
        if type(statement) is ir.Evaluate and (load := self._load(statement.value)):
            return [self._import(load, line)]
        if (
            type(statement) is ir.Unpack
            and (load := self._load(statement.source))
            and library_call(statement.source, "pcall")
            and len(statement.targets) == 2
        ):
            # If the module fails, the port raises rather than going on without it.
            given = zip(statement.targets, (true(), self._value(load)), strict=True)
            return [self._import(load, line), *(_give(statement, *it) for it in given)]
        before: Body = []
        values: dict[ir.Expression, ir.Expression] = {}
        # What the statement has evaluated so far, and not yet used.
        waiting: list[ir.Expression] = []
        is_ordered = type(statement) is not ir.Store or statement.order != "value_first"

        def replace(node: ir.Expression) -> ir.Expression:
            return values.get(node, node)

        for node, is_certain in self._in_order(
            statement, type(statement) is not ir.While
        ):
            waiting = [each for each in waiting if each not in operands(node)]
            call = without_adjustment(node)
            if (load := self._load(call)) is None:
                waiting.append(node)
                continue
            is_pure = self._modules[load.file].is_pure
            earlier = [] if is_pure else [it for it in waiting if _must_come_first(it)]
            can_move = is_pure or is_certain and (is_ordered or not earlier)
            is_first = (
                call is not node or type(call) is ir.Call and call.packing == "single"
            )
            if not (is_first and can_move) or library_call(call, "pcall"):
                self._left.add(load)
                waiting.append(node)
                continue
            for each in earlier:
                value = each.receiver if type(each) is ir.Method else each
                saved = in_place_of(value, building.temporary("value", value.type))
                saved.is_unboxed = value.is_unboxed
                before.append(ir.Save(line, saved, value))
                transform_operands(before[-1], replace)
                values[value] = saved
                waiting.remove(each)
            before.append(self._import(load, line))
            values[node] = in_place_of(node, self._value(load))
        if values:
            transform_operands(statement, replace)
        return [*before, statement]

    def _in_order(
        self, node: Node, is_certain: bool
    ) -> Iterator[tuple[ir.Expression, bool]]:
        """The expressions as they finish, and whether each runs just once."""
        for position, operand in enumerate(operands(node)):
            if position and isinstance(
                node, (ir.Choice, ir.Conditional, ir.Chain, ir.If)
            ):
                is_certain = False
            if self._load(without_adjustment(operand)) is None:
                yield from self._in_order(operand, is_certain)
            yield operand, is_certain


def _must_come_first(value: ir.Expression) -> bool:
    """Whether a module's effects could change it, or it could change the module's."""
    if type(value) is ir.Method:
        return _must_come_first(value.receiver)
    return any(
        not is_inert_itself(node) or type(node) is ir.Read and not node.is_stable
        for node in with_operands([value])
    )


def _give(
    unpack: ir.Unpack, target: ir.Local | ir.Temporary, value: ir.Expression
) -> ir.Statement:
    if isinstance(target, ir.Temporary):
        return ir.Save(unpack.line, target, value)
    return (ir.Declare if unpack.is_declaration else ir.Assign)(
        unpack.line, target, value
    )
