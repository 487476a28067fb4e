"""What a function's code accepts from unknown callers, beyond what the runs passed.

    if type(x) == "string" then ... end     a branch that no run took
    check(x, {"string", "table"})           a check that lists more than they passed
    self.extra = x                          a store in a field that holds any value

None asks for the type that the runs happened to give `x`.
"""

from __future__ import annotations

from collections.abc import Iterator

from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import (
    DYNAMIC,
    KINDS_NAMED,
    NEVER,
    SCALAR,
    Type,
)
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_nodes,
    key_of,
    library_call,
    own_nodes,
    with_operands,
    without_adjustment,
)
from intopy.languages.lua.ir.walking import Body, bodies, operands
from intopy.languages.lua.porting.cleanup.variables import local_read_by
from intopy.languages.lua.porting.inference.inputs import hints
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import ANY_KIND, NIL


def accepted(
    walker: Walker, function: ir.Function, local: ir.Local, given: Type
) -> Type:
    """`NEVER` if the code shows nothing more than the type that it is given."""
    seen = given.kinds & ~NIL
    if not (seen and walker.record.variable(local)):
        return NEVER
    reached = _passed_to(walker, function, local)
    named = walker.argument_checks.listed(function, local)
    missed = sum(it for it in KINDS_NAMED.values() if it & named and not it & seen)
    for each in reached:
        for kinds in _branches_on(*each):
            missed |= kinds if not seen & kinds else 0 if seen & ~kinds else ~kinds
    if not missed and _is_only_kept(walker, function, local):
        missed = ANY_KIND
    for each in reached if missed else ():
        missed &= walker.argument_checks.allowed(*each)
    missed &= ~seen & ~NIL
    return DYNAMIC if missed & ~SCALAR else Type(missed)


def takes_any_rest(walker: Walker, signature: Signature, tried: set[Signature]) -> bool:
    """Whether its `...` holds any values, or only goes on to others that do."""
    if signature.rest is None or signature in tried:
        return False
    if signature.rest.type.is_dynamic:
        return True
    found = [it for each in signature.functions for it in own_nodes(each.body)]
    forwarded = {
        last.source
        for node in found
        if type(node) is ir.Call and node.arguments
        if type(last := node.arguments[-1]) is ir.Spread
        if (callee := _callee_of(walker, node))
        and type(last.source) is ir.Varargs
        and len(callee.parameters) <= position_of(node, last) + callee.is_method
        and takes_any_rest(walker, callee, {signature, *tried})
    }
    return bool(forwarded) and all(
        it in forwarded for it in found if type(it) is ir.Varargs
    )


def position_of(call: ir.Call, argument: ir.Expression) -> int:
    is_bound = isinstance(
        call.callee, (ir.Method, linked.Constructor, linked.BaseMethod)
    )
    return call.arguments.index(argument) + is_bound


def _callee_of(walker: Walker, node: Node) -> Signature | None:
    callee = walker.typing.callees.get(node) if type(node) is ir.Call else None
    return callee and callee.find()


def _uses(
    function: ir.Function, local: ir.Local
) -> Iterator[tuple[Node, ir.Expression]]:
    for node in all_nodes(function.body):
        yield from ((node, it) for it in operands(node) if local_read_by(it) is local)


def _takers(
    walker: Walker, node: Node, value: ir.Expression
) -> list[tuple[ir.Function, ir.Local]]:
    """The parameters that get an operand, if it is a known function's argument."""
    if type(node) is not ir.Call or value not in node.arguments:
        return []
    callee = _callee_of(walker, node)
    return hints.parameters_at(callee, position_of(node, value)) if callee else []


def _passed_to(
    walker: Walker, function: ir.Function, local: ir.Local
) -> list[tuple[ir.Function, ir.Local]]:
    """Itself, and the parameters that it is given to."""
    takers = (it for use in _uses(function, local) for it in _takers(walker, *use))
    return [(function, local), *takers]


def _branches_on(function: ir.Function, local: ir.Local) -> Iterator[int]:
    """The kinds that each `if` on its type names, unless that is a check."""
    for node in all_nodes(function.body):
        if type(node) is not ir.If or any(map(_raises, bodies(node))):
            continue
        for test in with_operands([node]):
            match test:
                case ir.Equal(right=ir.Constant(value=str(name))):
                    asked = library_call(without_adjustment(test.left), "type")
                    if asked and local_read_by(asked[0]) is local:
                        yield KINDS_NAMED.get(name, NIL) & ~NIL or ANY_KIND


def _raises(body: Body) -> bool:
    return any(library_call(it, "error") for it in with_operands([*body]))


def _is_only_kept(walker: Walker, function: ir.Function, local: ir.Local) -> bool:
    """Whether it goes to a field that holds any value, and nothing else reads it."""
    is_kept = False
    for node, value in _uses(function, local):
        if type(node) is ir.Store and node.value is value and _holds_any(walker, node):
            is_kept = True
            continue
        is_argument = type(node) is ir.Call and value in node.arguments
        callee = _callee_of(walker, node) if is_argument else None
        if not (callee and callee.functions) or callee.rest is not None:
            return False
        if any(any(_uses(*it)) for it in _takers(walker, node, value)):
            return False
    return is_kept


def _holds_any(walker: Walker, store: ir.Store) -> bool:
    layouts, name = walker.typing.layouts, key_of(store)
    return name is not None and any(
        layouts.owner(cls, name) and layouts.slot(cls, name).type.is_dynamic
        for cls in walker.typing[store.table].instances
    )
