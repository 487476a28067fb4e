"""The body of a `Try`: a call, or the statements of the anonymous function it calls."""

from __future__ import annotations

from typing import TypeAlias

from intopy.languages.lua.ir import building
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import library_call, own_nodes
from intopy.languages.lua.ir.walking import Body

Target: TypeAlias = ir.Local | ir.Temporary


def assign(line: int, target: Target, value: ir.Expression) -> ir.Statement:
    if isinstance(target, ir.Temporary):
        return ir.Save(line, target, value, is_merged=True)
    target.variable.is_assigned = True
    return ir.Assign(line, target, value)


def take(line: int, call: ir.Call, targets: list[Target], declares: bool) -> Body:
    if not targets:
        return [ir.Evaluate(line, call)]
    return [ir.Unpack(line, targets, call, call.results, False, declares)]


def gives_nothing(call: ir.Call) -> bool:
    """Whether it calls an anonymous function that never returns a value."""
    return type(call.callee) is ir.Closure and not any(
        each.values for each in call.callee.function.scope.returns
    )


def inline(
    call: ir.Call,
    around: Body,
    owner: ir.Function,
    targets: list[Target],
    declares: bool,
) -> Body | None:
    """If it succeeds, the function's definition is gone from the body around it."""
    if type(call.callee) is not ir.Closure or call.arguments:
        return None
    function = call.callee.function
    definitions = [
        it for it in around if type(it) is ir.Define and it.function is function
    ]
    last = function.body[-1] if function.body else None
    body = function.body[:-1]
    if type(last) is not ir.Return:
        # It ends in an error, or in a loop that does.
        body, last = function.body, ir.Return(call.site.line, None)
    if not definitions or not _is_simple(function, last):
        return None
    ending = _ending(last, targets, declares)
    if ending is None:
        return None
    around.remove(definitions[0])
    for variable in function.scope.variables:
        variable.owner = owner.scope
        owner.scope.variables.append(variable)
    return [*body, *ending]


def _is_simple(function: ir.Function, last: ir.Return) -> bool:
    if function.parameters or function.scope.uses_vararg or function.restart:
        return False
    for node in own_nodes(function.body):
        if type(node) is ir.Define or type(node) is ir.Return and node is not last:
            return False
        # A level counts the function's own frame.
        level = (library_call(node, "error") or [])[1:]
        if level and level[0].constant not in (0, 1):
            return False
    return True


def _ending(last: ir.Return, targets: list[Target], declares: bool) -> Body | None:
    line, value = last.line, last.value
    if type(value) is ir.Call:
        return take(line, value, targets, declares)
    items = value.items if type(value) is ir.Pack else [value] if value else []
    if len(items) > len(targets) or any(type(each) is ir.Spread for each in items):
        return None
    if len(items) > 1 and not declares:
        # A later value may read a variable that an earlier one is for.
        return None
    padded = [*items, *(building.nil() for _ in targets[len(items) :])]
    return [
        (
            ir.Declare(line, target, item)
            if declares and isinstance(target, ir.Local)
            else assign(line, target, item)
        )
        for target, item in zip(targets, padded, strict=True)
    ]
