"""Names the values of a `...` that only goes on to functions, so each has its own type.

function emit(name, ...)            def emit(name, unit, damage=None):
  handlers[name](...)                   handlers[name](unit, damage)

The number of names is a guess from calls of that name. `inference.control.refusals`
checks that no call passes more, and that no callee can count its arguments. Failing
that, a function whose one callee is certain takes all of that callee's parameters.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat

from intopy.languages.lua.inferred.control import Control
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    function_of,
    key_of,
    library_call,
    library_name,
    own_nodes,
)
from intopy.languages.lua.porting.cleanup import variables


def name_varargs(nodes: list[Node], control: Control) -> None:
    """It takes all the nodes of a program."""
    calls: dict[str | None, list[ir.Call]] = defaultdict(list)
    for node in nodes:
        if type(node) is ir.Call:
            calls[_name_of(node.callee)].append(node)
    named = [*_named_functions(nodes)]
    fixed = {name: it for name, it in named if not it.scope.uses_vararg}
    defined: dict[object, ir.Function] = {
        it.name: it.function for it in nodes if type(it) is ir.Define
    }
    variadic = [(name, it) for name, it in named if it.scope.uses_vararg]
    for name, function in (it for it in variadic if not it[1].restart):
        forwards = _forwards(function, fixed)
        callers = [it for it in calls[name] if it not in forwards]
        if not forwards:
            continue
        longest = max(map(_arguments_of, callers), key=len, default=[])
        others = longest[len(function.parameters) :]
        taken = _names_taken(forwards[0], fixed)
        is_refused = forwards[0].span in control.refused
        if others and not (is_refused or any(map(_spread_of, callers))):
            pairs = zip(others, chain(taken, repeat(None)), strict=False)
            _forward(function, forwards, [name or _name_of(it) for it, name in pairs])
            control.forwarders[function] = forwards
        elif len(forwards) == 1 and _is_certain(forwards[0], fixed, defined):
            _forward(function, forwards, taken)


def _forward(
    function: ir.Function, calls: list[ir.Call], names: Sequence[str | None]
) -> None:
    added = [_parameter(function, name) for name in names]
    for call in calls:
        call.arguments[-1:] = map(variables.read, added)
        call.comments = None
    function.scope.uses_vararg = False


def _is_certain(
    call: ir.Call,
    fixed: Mapping[str, ir.Function],
    defined: Mapping[object, ir.Function],
) -> bool:
    target, local = _target(call, fixed), variables.local_read_by(call.callee)
    if local is None:
        return target is not None and type(call.callee) is linked.Constructor
    is_constant = local.is_definition and not local.variable.is_assigned
    return target is not None and is_constant and defined.get(local) is target


def _named_functions(nodes: list[Node]) -> Iterator[tuple[str, ir.Function]]:
    for node in nodes:
        function = function_of(node)
        if function is None:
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


def _target(call: ir.Call, fixed: Mapping[str, ir.Function]) -> ir.Function | None:
    """The function without `...` that it seems to call."""
    match call.callee:
        case linked.Constructor(operand=linked.ClassValue(cls=cls)):
            found = cls.find_initialiser()
            return (
                found.function
                if found and not found.function.scope.uses_vararg
                else None
            )
    return None if library_name(call) else fixed.get(_name_of(call.callee) or "")


def _names_taken(call: ir.Call, fixed: Mapping[str, ir.Function]) -> list[str]:
    """Those of the parameters that get its `...`."""
    target = _target(call, fixed)
    start = len(_arguments_of(call)) - (type(call.callee) is not linked.Constructor)
    return [it.variable.name for it in target.parameters[start:]] if target else []


def _forwards(function: ir.Function, fixed: Mapping[str, ir.Function]) -> list[ir.Call]:
    """The calls that end in `...`, if it has no other use and they may not count it."""
    nodes = own_nodes(function.body)
    found = [
        node
        for node in nodes
        if type(node) is ir.Call and type(_spread_of(node)) is ir.Varargs
        if type(node.callee) is ir.Index
        or library_call(node, "coroutine.resume")
        or _target(node, fixed)
        or (type(node.callee) is ir.Read and not node.callee.local.is_definition)
    ]
    return found if len(found) == sum(type(it) is ir.Varargs for it in nodes) else []


def _parameter(function: ir.Function, name: str | None) -> ir.Local:
    if not name or not name.isidentifier() or name == "self":
        name = "argument"
    local = variables.new_local(function.scope, name, function.scope.function.line)
    local.variable.reads = 1
    function.parameters.append(local)
    return local
