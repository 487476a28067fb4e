"""Making variables, reading them, and keeping their scopes' facts true."""

from __future__ import annotations

from collections.abc import Iterator

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    function_of,
    locals_read_in,
    own_nodes,
)
from intopy.languages.lua.ir.walking import Body, assigned_by
from intopy.languages.lua.scopes.variables import FunctionScope, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY


def new_local(owner: FunctionScope, name: str, line: int) -> ir.Local:
    """It has no span, since no record knows it."""
    at = owner.function.start
    variable = Variable(name, nodes.Binding(at, at, line, name), owner)
    owner.variables.append(variable)
    return ir.Local(variable, ANY)


def read(local: ir.Local) -> ir.Read:
    return ir.Read(ANY, ir.PURE if local.variable.is_assigned else ir.STABLE, local)


def read_from(
    user: linked.Module, owner: linked.Module, local: ir.Local
) -> ir.Expression:
    """One module's read of a variable at the top level of any."""
    node = read(local)
    return node if user is owner else linked.ModuleRead(ANY, node.effect, owner, local)


def local_read_by(node: Node) -> ir.Local | None:
    if type(node) is ir.Read or type(node) is linked.ModuleRead:
        return node.local
    return None


def reads_same(one: ir.Expression, other: ir.Expression) -> bool:
    """Whether both are one variable or literal, or index it by the same keys."""
    if type(one) is ir.Index and type(other) is ir.Index:
        return reads_same(one.table, other.table) and reads_same(one.key, other.key)
    if (local := local_read_by(one)) is not None:
        return local is local_read_by(other)
    return one.constant is not None and one.constant == other.constant


def locals_assigned_by(node: Node) -> list[ir.Local]:
    if type(node) is linked.ModuleAssign:
        return [node.local]
    if isinstance(node, ir.Expression) or type(node) is ir.Define:
        return []
    if type(node) is ir.Unpack and node.is_declaration:
        return []
    return [each for each in assigned_by(node) if isinstance(each, ir.Local)]


def top_level(module: linked.Module) -> Body:
    return module.chunk.main.body


def exported(module: linked.Module) -> set[ir.Local]:
    result = None if module.result is None else local_read_by(module.result)
    if module.is_script:
        return set()
    named = {*module.fields.values(), *module.globals.values()}
    return named if result is None else {*named, result}


def functions_in(module: linked.Module) -> Iterator[tuple[ir.Function, list[Node]]]:
    """Each with its own nodes, after the one that defines it."""
    pending = [module.chunk.main]
    for function in pending:
        found = own_nodes(function.body)
        pending += filter(None, map(function_of, found))
        yield function, found


def refresh_scopes(program: linked.Program) -> None:
    """Works out again which function reads, assigns and captures each variable."""
    for module in program.modules.values():
        functions = [*functions_in(module)]
        for function, _ in functions:
            function.scope.upvalues, function.scope.assigned_upvalues = [], []
            for variable in function.scope.variables:
                variable.captured_by = []
        for function, found in functions:
            scope = function.scope
            used = locals_read_in(found)
            assigned = [
                local
                for node in found
                if type(node) is not linked.ModuleAssign
                for local in locals_assigned_by(node)
            ]
            for local in dict.fromkeys(used + assigned):
                local.variable.reads = local.variable.reads or 1
                _capture(local.variable, scope)
            for local in dict.fromkeys(assigned):
                if local.variable.owner is not scope:
                    local.variable.is_assigned_by_closure = True
                    scope.assigned_upvalues.append(local.variable)


def _capture(variable: Variable, scope: FunctionScope) -> None:
    while scope is not variable.owner and scope.parent is not None:
        if variable in scope.upvalues:
            return
        scope.upvalues.append(variable)
        if scope.parent is variable.owner and scope not in variable.captured_by:
            variable.captured_by.append(scope)
        scope = scope.parent
