"""Turns calls of `require` into imports, and gives each module its result."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_bodies,
    in_place_of,
    library_call,
    own_nodes,
    transform_operands,
    without_adjustment,
)
from intopy.languages.lua.ir.walking import Body, operands
from intopy.languages.lua.lowering.naming import identifier_or
from intopy.languages.lua.porting.cleanup.aliases import remove_statements
from intopy.languages.lua.porting.cleanup.effects import is_inert, is_inert_itself
from intopy.languages.lua.porting.cleanup.variables import (
    new_local,
    read,
    top_level,
)
from intopy.languages.lua.porting.linking.sources import Load
from intopy.languages.lua.types.lattice import ANY


def returns_early(chunk: ir.Chunk) -> bool:
    """Whether its top level needs a `return`, which a Python module can't have."""
    if chunk.is_module:
        return False
    returns = [it for it in own_nodes(chunk.main.body) if type(it) is ir.Return]
    return not set(returns) <= set(chunk.main.body)


def settle_result(module: linked.Module) -> None:
    """Leaves what the module returns in a variable of its top level."""
    body, chunk = top_level(module), module.chunk
    if not chunk.is_module:
        chunk.is_module = True
        body[:] = [_finish(it) if type(it) is ir.Return else it for it in body]
    ends = [it for it in own_nodes(body) if type(it) is ir.Finish]
    remove_statements(body, {end for end in ends if not end.values})
    ends = [end for end in ends if end.values]
    if not ends:
        return
    path = PurePosixPath(module.file)
    name = identifier_or(
        path.parent.name if path.stem == "init" else path.stem, "result"
    )
    first, line = _first(ends[0].values), ends[0].line
    local = new_local(chunk.main.scope, name, line)
    is_last = len(ends) == 1 and ends[0] in body
    if is_last and type(first) is ir.Read and not first.local.variable.is_assigned:
        local = first.local
    elif not is_last:
        local.variable.is_assigned = True
        body.insert(0, ir.Declare(line, local, _true()))
    module.result = read(local)
    for statements in all_bodies(body):
        for end in [it for it in ends if it in statements]:
            at = statements.index(end)
            statements[at : at + 1] = _result_statements(end, local, is_last)
    if is_last and type(first) is ir.Closure:
        define_as(body, local)


def _true() -> ir.Expression:
    return building.boxed(building.boolean(True))


def _first(values: list[ir.Expression]) -> ir.Expression:
    first = values[0]
    if type(first) is ir.Spread:
        return in_place_of(
            first.source, ir.First(ANY, first.effect, first.source, False)
        )
    if type(first) is ir.Constant and first.value is None:
        return _true()
    return first


def _finish(statement: ir.Return) -> ir.Finish:
    value = statement.value
    if type(value) is ir.Call:
        value.is_tail = value.is_unbounded = False
        if value.packing != "single":
            value = ir.Spread(ANY, value.effect, value, False)
    values = value.items if type(value) is ir.Pack else [value] if value else []
    return ir.Finish(statement.line, values)


def _result_statements(end: ir.Finish, local: ir.Local, is_declaration: bool) -> Body:
    first = _first(end.values)
    surplus = [it.source if type(it) is ir.Spread else it for it in end.values[1:]]
    effects: Body = [ir.Evaluate(end.line, it) for it in surplus if not is_inert(it)]
    if type(first) is ir.Read and first.local is local:
        return effects
    return [
        (ir.Declare if is_declaration else ir.Assign)(end.line, local, first),
        *effects,
    ]


def define_as(body: Body, local: ir.Local) -> None:
    """Makes a variable that is declared as a closure the name of its function."""
    declaration = next(
        it for it in body if type(it) is ir.Declare and it.local is local
    )
    value = declaration.value
    if type(value) is not ir.Closure or value.function.captured:
        return
    for position, statement in enumerate(body):
        if type(statement) is ir.Define and statement.function is value.function:
            body.remove(declaration)
            body.insert(position, declaration)
            declaration.value, statement.name = None, local
            local.is_definition = True
            local.variable.initializer = value.function.scope.function
            return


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
        return _true() if load.name else building.nil()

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
            given = zip(statement.targets, (_true(), self._value(load)), strict=True)
            return [self._import(load, line), *(_give(statement, *it) for it in given)]
        imports: Body = []
        values: dict[ir.Expression, ir.Expression] = {}
        has_effects = False
        for node, is_certain in self._in_order(
            statement, type(statement) is not ir.While
        ):
            call = without_adjustment(node)
            if (load := self._load(call)) is None:
                is_read = type(node) is ir.Index or type(node) is ir.Method
                has_effects |= not (is_read or is_inert_itself(node))
                continue
            is_first = (
                call is not node or type(call) is ir.Call and call.packing == "single"
            )
            can_move = (
                is_certain and not has_effects or self._modules[load.file].is_pure
            )
            if is_first and can_move and not library_call(call, "pcall"):
                imports.append(self._import(load, line))
                values[node] = in_place_of(node, self._value(load))
            else:
                self._left.add(load)
                has_effects = True
        if values:
            transform_operands(statement, lambda node: values.get(node, node))
        return [*imports, statement]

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


def _give(
    unpack: ir.Unpack, target: ir.Local | ir.Temporary, value: ir.Expression
) -> ir.Statement:
    if isinstance(target, ir.Temporary):
        return ir.Save(unpack.line, target, value)
    return (ir.Declare if unpack.is_declaration else ir.Assign)(
        unpack.line, target, value
    )
