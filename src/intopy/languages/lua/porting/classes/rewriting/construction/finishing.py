"""Constructors that end with `return object:start(...)`, where that returns `self`."""

from __future__ import annotations

from dataclasses import replace

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import key_of, own_nodes
from intopy.languages.lua.ir.walking import falls_through
from intopy.languages.lua.porting.classes.evaluation.values import Closure
from intopy.languages.lua.porting.classes.recognition.creations import (
    is_first_parameter,
)
from intopy.languages.lua.porting.classes.recognition.model import CALL, Creation
from intopy.languages.lua.porting.classes.rewriting.context import (
    Rewriter,
    names_of,
    set_parameters,
)
from intopy.languages.lua.porting.cleanup.variables import (
    local_read_by,
    new_local,
    read,
)


def finishing_methods(
    rewriter: Rewriter, creation: Creation, value: ir.Expression, instance: ir.Local
) -> list[ir.Function]:
    """All that a call on the instance may run, if each always returns its `self`."""
    if type(value) is not ir.Call or creation.owner is None:
        return []
    receiver, name = value.callee, CALL
    if type(receiver) is ir.Method:
        receiver, name = receiver.receiver, str(key_of(receiver))
    members = [it.find(name) for it in creation.owner.descendants()]
    found = [it.value.function for it in members if it and type(it.value) is Closure]
    is_sure = (
        local_read_by(receiver) is instance
        and name not in rewriter.discovery.references.stored
        and len(found) == len(members)
        and all(map(_returns_receiver, found))
    )
    return found if is_sure else []


def _returns_receiver(function: ir.Function) -> bool:
    returns = [it for it in own_nodes(function.body) if type(it) is ir.Return]
    return not falls_through(function.body) and all(
        it.value and is_first_parameter(function, it.value) for it in returns
    )


def name_forwarded_arguments(
    rewriter: Rewriter, creation: Creation, instance: ir.Local
) -> None:
    """`...` has one type for all its values, where parameters each have their own."""
    function = creation.function
    found, scope = own_nodes(function.body), function.scope
    calls = [it.value for it in found if type(it) is ir.Return and it.value]
    match [it for it in found if type(it) is ir.Varargs], calls:
        case [varargs], [ir.Call(arguments=[ir.Spread(source=source)]) as call] if (
            source is varargs
        ):
            methods = finishing_methods(rewriter, creation, call, instance)
            if not methods or any(it.scope.uses_vararg for it in methods):
                return
            names = max(map(names_of, methods), key=len)[1:]
            added = [new_local(scope, name, call.site.line) for name in names]
            call.arguments, call.comments = [*map(read, added)], None
            set_parameters(function, [*function.parameters, *added])
            scope.function = replace(scope.function, is_vararg=False)
            scope.uses_vararg = False
