"""Leaves what a module returns in a variable of its top level."""

from __future__ import annotations

from pathlib import PurePosixPath

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    all_bodies,
    in_place_of,
    library_call,
    own_nodes,
)
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.lowering.naming import identifier_or
from intopy.languages.lua.porting.cleanup.aliases import remove_statements
from intopy.languages.lua.porting.cleanup.effects import is_inert
from intopy.languages.lua.porting.cleanup.variables import (
    new_local,
    read,
    top_level,
)
from intopy.languages.lua.types.lattice import ANY, ANY_RESULTS


def returns_early(chunk: ir.Chunk) -> bool:
    """Whether its top level needs a `return`, which a Python module can't have."""
    if chunk.is_module:
        return False
    returns = [it for it in own_nodes(chunk.main.body) if type(it) is ir.Return]
    return not set(returns) <= set(chunk.main.body)


def settle_result(module: linked.Module) -> None:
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
        body.insert(0, ir.Declare(line, local, true()))
    module.result = read(local)
    for statements in all_bodies(body):
        for end in [it for it in ends if it in statements]:
            at = statements.index(end)
            statements[at : at + 1] = _result_statements(end, local, is_last)
    if is_last and type(first) is ir.Closure:
        define_as(body, local)


def true() -> ir.Expression:
    return building.boxed(building.boolean(True))


def _first(values: list[ir.Expression]) -> ir.Expression:
    first = values[0]
    if type(first) is ir.Spread:
        return in_place_of(
            first.source, ir.First(ANY, first.effect, first.source, False)
        )
    if type(first) is ir.Constant and first.value is None:
        return true()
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


def guard_result(module: linked.Module) -> None:
    """For a result of nil `require` gives true, where the port raises."""
    if type(module.result) is not ir.Read:
        return
    body, local = top_level(module), module.result.local
    given = [
        node.value
        for node in own_nodes(body)
        if isinstance(node, (ir.Declare, ir.Assign)) and node.local is local
    ]
    if all(value is None or _is_present(value) for value in given):
        return
    line = module.chunk.main.scope.function.body.line
    error = module.chunk.primitives.member("error")
    arguments: list[ir.Expression] = [
        building.string("the module gave no value"),
        building.number(0),
    ]
    callee = ir.Library(error.type, ir.STABLE, error)
    call = ir.Call(
        ANY,
        ir.EFFECTFUL,
        callee,
        arguments,
        ir.Site(line, ("",)),
        ANY_RESULTS,
        member=error,
    )
    test = ir.Equal(
        building.A_BOOLEAN, ir.PURE, read(local), building.nil(), False, None
    )
    body.append(building.when(line, building.unboxed(test), [ir.Evaluate(line, call)]))


def _is_present(value: ir.Expression) -> bool:
    match value:
        case ir.Call(callee=linked.Constructor()) | ir.Arithmetic() | ir.Concat():
            return True
        case ir.Constant():
            return value.value is not None
        case ir.Read() | linked.ModuleRead():
            return value.local.is_definition
    kinds = (
        ir.NewTable,
        ir.Closure,
        linked.NewObject,
        linked.ClassValue,
        linked.ModuleValue,
    )
    return isinstance(value, kinds) or bool(library_call(value, "setmetatable"))
