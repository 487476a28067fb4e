"""What one function gives, where it shares a signature with others in some table."""

from __future__ import annotations

from intopy.languages.lua.inferred.types import DYNAMIC, SCALAR, Type, Values
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.walker import Walker


def note(walker: Walker, first: Type) -> None:
    """The present function gives this first result."""
    scalar = DYNAMIC if first.kinds & ~SCALAR else first._replace(misses=frozenset())
    walker.flow(scalar, walker.typing.signatures[walker.frame.function].own_first)


def narrowed(walker: Walker, callee: ir.Expression, results: Values) -> Values:
    """Those of a call, if it names the function."""
    signature = walker.typing[callee].signature
    if type(callee) is not ir.Read or signature is None or len(signature.functions) < 2:
        return results
    variable = callee.local.variable
    if variable.is_assigned or results.is_never or results.length == 0:
        return results
    for function in signature.functions:
        if function.scope.function is variable.initializer:
            first = walker.typing.signatures[function].own_first.type
            if not first.is_dynamic:
                first = first._replace(misses=results.at(0).misses)
                return results._replace(items=(first, *results.items[1:]))
    return results
