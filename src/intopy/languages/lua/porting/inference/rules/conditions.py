"""Tests, `and` and `or`, and what each outcome shows about variables."""

from __future__ import annotations

from intopy.languages.lua.inferred.structures import Use
from intopy.languages.lua.inferred.types import (
    A_BOOLEAN,
    ANY_TABLE,
    INSTANCE,
    KINDS_NAMED,
    Type,
    instance_of,
)
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import subexpressions
from intopy.languages.lua.porting.cleanup.variables import reads_same
from intopy.languages.lua.porting.inference.rules import objects
from intopy.languages.lua.porting.inference.rules.tables import place_of
from intopy.languages.lua.porting.inference.walker import Outcomes, State, Walker
from intopy.languages.lua.types import operations
from intopy.languages.lua.types.lattice import (
    FALSE,
    FALSY,
    INTEGER,
    NIL,
    NUMBER,
    STRING,
    TRUE,
)


def _fork(walker: Walker) -> Outcomes:
    return Outcomes(A_BOOLEAN, walker.state, walker.state.copy())


def _narrow(walker: Walker, state: State, node: ir.Expression, value: Type) -> None:
    place = place_of(walker, node)
    if place is not None:
        state.known[place] = value
    if type(node) is ir.Read and not value.may_be(NIL):
        for other in walker.companions.get(node.local, ()):
            held = state.known.get(other) or walker.typing.slot_of(other).type
            state.known[other] = held.present()


def _split(walker: Walker, node: ir.Expression, kinds: int) -> Outcomes:
    """By whether an expression that has been walked is of these kinds."""
    outcomes = _fork(walker)
    _narrow(walker, outcomes.when_true, node, walker.typing[node].only(kinds))
    _narrow(walker, outcomes.when_false, node, walker.typing[node].only(~kinds))
    return outcomes


def _opposite(outcomes: Outcomes) -> Outcomes:
    return Outcomes(A_BOOLEAN, outcomes.when_false, outcomes.when_true)


def any_value(walker: Walker, node: ir.Expression) -> Outcomes:
    value = walker.type_of(node)
    walker.wants_nil(value)
    outcomes, control = _split(walker, node, ~FALSY), walker.typing.control
    for local in control.statuses.get(node.local, ()) if type(node) is ir.Read else ():
        if local in control.successes and walker.is_tracked(local):
            held = walker.read(local)
            succeeded = control.successes[local].type
            outcomes.when_true.known[local] = held.only(succeeded.kinds)
    if type(node) is ir.Constant:
        (outcomes.when_true if value.may_be(FALSY) else outcomes[2]).is_reachable = (
            False
        )
    return outcomes._replace(type=value)


def truth(walker: Walker, node: ir.Truth) -> Outcomes:
    return _logical(walker, node.operand)._replace(type=A_BOOLEAN)


def box(walker: Walker, node: ir.Box) -> Outcomes:
    return walker.test(node.test)


def negation(walker: Walker, node: ir.Not) -> Outcomes:
    return _opposite(walker.test(node.test))


def chain(walker: Walker, node: ir.Chain) -> Outcomes:
    settled: list[State] = []
    for earlier, test in zip([node, *node.tests], node.tests, strict=False):
        if type(test) is ir.Truth and _was_compared(walker, test.operand, earlier):
            # As in `x < low and low or x`, which is no sign that `low` may be nil.
            walker.type_of(test.operand)
            walker.typing.types[test] = A_BOOLEAN
            _, when_true, when_false = _split(walker, test.operand, ~FALSY)
        else:
            _, when_true, when_false = walker.test(test)
        settled.append(when_false if node.is_and else when_true)
        walker.state = when_true if node.is_and else when_false
    outcomes = Outcomes(A_BOOLEAN, walker.state, walker.merged(settled))
    return outcomes if node.is_and else _opposite(outcomes)


def choice(walker: Walker, node: ir.Choice) -> Type:
    left, when_true, when_false = _left_of(walker, node)
    walker.state = when_true if node.is_and else when_false
    right = walker.type_of(node.right)
    walker.state = walker.merged(
        [walker.state, when_false if node.is_and else when_true]
    )
    kept = left.only(FALSY) if node.is_and else left.truthy()
    return walker.join(kept._replace(misses=frozenset()), right)


def _left_of(walker: Walker, node: ir.Choice) -> Outcomes:
    """In `a and b or c`, `c` follows if either of the others is false."""
    left = node.left
    if node.is_and or type(left) is ir.Choice and left.is_and:
        return _logical(walker, left)
    return walker.test(left)


def _logical(walker: Walker, node: ir.Expression) -> Outcomes:
    """Tests an `and` or `or` that was lowered as a value, such as that of `assert`."""
    match node:
        case ir.Choice(is_and=is_and, right=arm):
            first = _logical(walker, node.left) if is_and else _left_of(walker, node)
            settled = first.type.only(FALSY if is_and else ~FALSY)
        case ir.Conditional(when_true=arm, when_false=ir.Constant(value=False) as end):
            first, settled, is_and = walker.test(node.test), walker.type_of(end), True
        case ir.Conditional(when_true=ir.Constant(value=True) as end, when_false=arm):
            first, settled, is_and = walker.test(node.test), walker.type_of(end), False
        case _:
            return walker.test(node)
    _, walker.state, ended = first if is_and else _opposite(first)
    second = _logical(walker, arm)
    value = walker.typing.types[node] = walker.join(settled, second.type)
    if not is_and:
        return Outcomes(
            value, walker.merged([ended, second.when_true]), second.when_false
        )
    if second.type.may_be(FALSY):
        ended = walker.merged([ended, second.when_false])
    return Outcomes(value, second.when_true, ended)


def conditional(walker: Walker, node: ir.Conditional) -> Type:
    _, walker.state, when_false = walker.test(node.test)
    first, after_first = walker.type_of(node.when_true), walker.state
    if _was_compared(walker, node.when_true, node.test):
        first = first._replace(misses=frozenset())
    walker.state = when_false
    second = walker.type_of(node.when_false)
    walker.state = walker.merged([after_first, walker.state])
    return walker.join(first, second)


def _was_compared(walker: Walker, node: ir.Expression, test: ir.Expression) -> bool:
    """Whether it reads again what a test has just ordered, so that it can't be nil."""
    typing = walker.typing
    return (
        type(test) is ir.Order
        and any(reads_same(node, each) for each in (test.left, test.right))
        and not any(
            type(each) is ir.Call or each in typing.dynamic or each in typing.callees
            for each in subexpressions([test])
        )
    )


def equal(walker: Walker, node: ir.Equal) -> Outcomes:
    outcomes = _equal(walker, node)
    return _opposite(outcomes) if node.is_negated else outcomes


def _equal(walker: Walker, node: ir.Equal) -> Outcomes:
    left, right = walker.type_of(node.left), walker.type_of(node.right)
    for one, other in ((node.left, node.right), (node.right, node.left)):
        if type(other) is not ir.Constant:
            continue
        kinds, tested = walker.typing[other].kinds, walker.typing.call_of(one, "type")
        if kinds in (NIL, FALSE, TRUE):
            if kinds == NIL:
                walker.wants_nil(walker.typing[one])
            return _split(walker, one, kinds)
        if tested and isinstance(other.value, str) and other.value in KINDS_NAMED:
            return _split(walker, tested[0], KINDS_NAMED[other.value])
        if walker.typing[one].kinds == kinds == INTEGER:
            outcomes, number = _fork(walker), walker.typing[other].scalar()
            rest = operations.if_unequal(walker.typing[one].scalar(), number)
            kept = walker.typing[one].between(rest.low, rest.high)
            _narrow(walker, outcomes.when_false, one, kept)
            return outcomes
    for one_type, other_type in ((left, right), (right, left)):
        if other_type.may_be(NIL):
            walker.may_want_nil(one_type)
        if shape := one_type.shape:
            walker.use(shape, Use.COMPARED)
        if one_type.is_dynamic and other_type.may_be(ANY_TABLE):
            # Its `__eq` may get the other.
            walker.dynamic(node, left, right)
    if left.may_be(INSTANCE) and right.may_be(ANY_TABLE):
        objects.compare(walker, node, left, right)
    return _fork(walker)


def order(walker: Walker, node: ir.Order) -> Outcomes:
    left, right = (
        walker.type_of(node.left).truthy(),
        walker.type_of(node.right).truthy(),
    )
    is_native = not any(_may_be_ordered(walker, node, each) for each in (left, right))
    if is_native:
        # Lua compares only numbers with numbers, and strings with strings.
        shared = sum(
            it for it in (NUMBER, STRING) if left.may_be(it) and right.may_be(it)
        )
        seen = walker.record.value(node.left)
        if shared == NUMBER | STRING and seen and not seen.kinds & STRING:
            shared = NUMBER
            walker.typing.types[node.left] = left.only(NUMBER)
        left, right = left.only(shared), right.only(shared)
    if left.is_only(INSTANCE) and right.is_only(INSTANCE):
        objects.order(walker, node, left, right)
    elif left.kinds and right.kinds and not is_native:
        walker.dynamic(node, left, right)
    outcomes, binary = _fork(walker), walker.module.chunk.primitives.binary
    if left.kinds == right.kinds == INTEGER:
        holds, fails = node.operator, binary[node.operator.negated]
        # What the right operand runs may have changed a field on the left.
        is_current = (
            node.right.effect != ir.EFFECTFUL or type(node.left) is not ir.Index
        )
        for state, operator in zip(outcomes[1:], (holds, fails), strict=True):
            if is_current:
                _bound(walker, state, node.left, operator.symbol, right)
            _bound(walker, state, node.right, operator.mirrored, left)
    return outcomes


def _may_be_ordered(walker: Walker, node: ir.Order, value: Type) -> bool:
    """Whether it may have a metamethod for a comparison."""
    shape = value.shape
    if value.is_dynamic or shape is not None and shape.form == "table":
        return True
    return objects.may_have(walker, value, node.operator.event)


def _bound(
    walker: Walker, state: State, node: ir.Expression, symbol: str, other: Type
) -> None:
    value = walker.typing[node].only(INTEGER)
    _, low, high = operations.if_ordered(symbol, value.scalar(), other.scalar(), True)
    _narrow(walker, state, node, value.between(low, high))


def is_instance(walker: Walker, node: linked.IsInstance) -> Outcomes:
    value, cls = walker.type_of(node.operand), walker.type_of(node.cls)
    walker.wants_nil(value)
    if value.is_dynamic or cls.is_dynamic:
        walker.dynamic(node)
    outcomes = _fork(walker)
    if type(node.cls) is linked.ClassValue and value.may_be(INSTANCE):
        # The emitter checks this again wherever mypy can't see it.
        narrowed = instance_of(node.cls.cls)
        if any(each in node.cls.cls.ancestry for each in value.instances):
            _narrow(walker, outcomes.when_true, node.operand, narrowed)
    return outcomes
