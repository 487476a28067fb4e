"""What a call shows of its arguments by returning at all.

After `check_size(width)`, which raises for anything but a number, `width` is one.
"""

from __future__ import annotations

from intopy.languages.lua.inferred.journal import CHANGED, READ
from intopy.languages.lua.inferred.types import ANY_TABLE, DYNAMIC, KINDS_NAMED
from intopy.languages.lua.ir import control
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import library_call, without_adjustment
from intopy.languages.lua.ir.walking import without_comments
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import FUNCTION, NUMBER


def note_return(walker: Walker) -> None:
    """The present function returns, in the present state."""
    function, noted = walker.frame.function, walker.typing.kinds_on_return
    before = noted.get(function) or [0] * len(function.parameters)
    after = [
        kinds | _kinds_of(walker, local)
        for kinds, local in zip(before, function.parameters, strict=True)
    ]
    if after != before:
        noted[function], walker.has_changed = after, True
        CHANGED.add(function)


def _kinds_of(walker: Walker, parameter: ir.Local) -> int:
    """To dynamic code, an instance or a class is a table."""
    value = DYNAMIC if parameter.variable.is_assigned else walker.read(parameter)
    return value.kinds | (ANY_TABLE if value.is_dynamic else 0)


def narrow_arguments(walker: Walker, node: ir.Call) -> None:
    typing = walker.typing
    signature = typing.callees[node].find()
    if signature.is_value or signature.is_dynamic or len(signature.functions) != 1:
        return
    if node in typing.generic_calls or node in typing.patched:
        return
    (function,) = signature.functions
    READ.add(function)
    # A receiver is among the parameters, but maybe not among the arguments.
    skipped = not typing[node.callee].may_be(FUNCTION)
    arguments = dict(zip(function.parameters[skipped:], node.arguments, strict=False))
    noted = typing.kinds_on_return.get(function) or [0] * len(function.parameters)
    for local, kinds in zip(function.parameters, noted, strict=True):
        argument = arguments.get(local)
        if type(argument) is ir.Read and walker.is_tracked(argument.local):
            name = arguments.get(
                _named_type(function, local) or local, argument
            ).constant
            kinds &= KINDS_NAMED.get(str(name), kinds)
            value = walker.read(argument.local)
            if not value.is_dynamic or not kinds & ~NUMBER:
                walker.state.known[argument.local] = value.only(kinds)


def _named_type(function: ir.Function, local: ir.Local) -> ir.Local | None:
    """The other parameter, if it starts with `if type(local) ~= other then error()`."""
    match without_comments(function.body[:3]):
        case [control.Assert(test=ir.Equal(is_negated=False) as test), *_]:
            pass
        case [
            ir.If(
                branches=[
                    ir.Branch(
                        test=ir.Equal(is_negated=True) as test,
                        body=[ir.Evaluate(value=call), *_],
                    ),
                    *_,
                ]
            ),
            *_,
        ] if library_call(call, "error"):
            pass
        case _:
            return None
    match library_call(without_adjustment(test.left), "type"), test.right:
        case [ir.Read(local=tested)], ir.Read(local=other) if tested is local:
            return other
    return None
