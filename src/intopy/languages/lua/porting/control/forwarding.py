"""Names the values of a `...` that only goes on to callbacks, so each has its own type.

function emit(name, ...)            def emit(name, unit, damage=None):
  handlers[name](...)                   handlers[name](unit, damage)

The number of names is a guess from calls of that name. `inference.control.refusals`
checks that no call passes more, and that no callback can count its arguments.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from intopy.languages.lua.inferred.control import Control
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    function_of,
    key_of,
    library_call,
    own_nodes,
)
from intopy.languages.lua.porting.cleanup import variables


def name_varargs(nodes: list[Node], control: Control) -> None:
    """It takes all the nodes of a program."""
    calls: dict[str | None, list[ir.Call]] = defaultdict(list)
    for node in nodes:
        if type(node) is ir.Call:
            calls[_name_of(node.callee)].append(node)
    for name, function in _variadic_functions(nodes):
        forwards, callers = _forwards(function), calls[name]
        if not (forwards and callers) or forwards[0].span in control.refused:
            continue
        longest = max(map(_arguments_of, callers), key=len)
        others = longest[len(function.parameters) :]
        if not others or any(map(_spread_of, callers)):
            continue
        added = [_parameter(function, each) for each in others]
        for call in forwards:
            call.arguments[-1:] = map(variables.read, added)
            call.comments = None
        function.scope.uses_vararg = False
        control.forwarders[function] = forwards


def _variadic_functions(nodes: list[Node]) -> Iterator[tuple[str, ir.Function]]:
    for node in nodes:
        function = function_of(node)
        if function is None or not function.scope.uses_vararg or function.restart:
            continue
        if type(node) is linked.DefineMethod:
            yield node.method.name, function
        elif type(node) is ir.Define and isinstance(node.name, ir.Local):
            yield node.name.variable.name, function


def _name_of(callee: ir.Expression) -> str | None:
    local = variables.local_read_by(callee)
    return local.variable.name if local else key_of(callee)


def _arguments_of(call: ir.Call) -> list[ir.Expression]:
    receiver = [call.callee.receiver] if type(call.callee) is ir.Method else []
    return receiver + call.arguments


def _spread_of(call: ir.Call) -> ir.Expression | None:
    last = call.arguments[-1] if call.arguments else None
    return last.source if type(last) is ir.Spread else None


def _forwards(function: ir.Function) -> list[ir.Call]:
    """The calls that end in `...`, if it has no other use and they call values."""
    nodes = own_nodes(function.body)
    found = [
        node
        for node in nodes
        if type(node) is ir.Call and type(_spread_of(node)) is ir.Varargs
        if type(node.callee) is ir.Index
        or library_call(node, "coroutine.resume")
        or (type(node.callee) is ir.Read and not node.callee.local.is_definition)
    ]
    return found if len(found) == sum(type(it) is ir.Varargs for it in nodes) else []


def _parameter(function: ir.Function, argument: ir.Expression) -> ir.Local:
    name = _name_of(argument)
    if not name or not name.isidentifier() or name == "self":
        name = "argument"
    local = variables.new_local(function.scope, name, function.scope.function.line)
    local.variable.reads = 1
    function.parameters.append(local)
    return local
