"""`while`, `repeat` and both kinds of `for`."""

from __future__ import annotations

from typing import Final, TypeAlias, assert_never

from intopy.languages.lua.ir import building
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body, is_always_true
from intopy.languages.lua.lowering.context import JumpTarget, Lowering, Step
from intopy.languages.lua.lowering.conventions import is_open
from intopy.languages.lua.lowering.expressions import logic
from intopy.languages.lua.lowering.operands import describe
from intopy.languages.lua.lowering.statements import assignments
from intopy.languages.lua.lowering.value_lists import as_results, items, value_list
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_KIND,
    FLOAT,
    INTEGER,
    NUMBER,
    Type,
)

AnyLoop: TypeAlias = nodes.While | nodes.Repeat | nodes.NumericFor | nodes.GenericFor

# The fourth value of a generic `for` is the one that it closes.
_CLOSED: Final = 4


def lower(lowering: Lowering, statement: AnyLoop) -> None:
    frame = lowering.frame
    label, frame.next_loop = frame.next_loop or ir.Label(), None
    match statement:
        case nodes.GenericFor():
            # Lua makes no tail call here, whether or not there is a value to close.
            frame.closings += 1
            _generic_for(lowering, statement, label)
            frame.closings -= 1
        case nodes.NumericFor():
            _numeric_for(lowering, statement, label)
        case nodes.While():
            _while(lowering, statement, label)
        case nodes.Repeat():
            _repeat(lowering, statement, label)
        case _:
            assert_never(statement)


def _body(
    lowering: Lowering, block: nodes.Block, label: ir.Label, last: Step | None = None
) -> Body:
    frame = lowering.frame
    frame.loops.append(label)
    frame.labels.append(label)
    body = lowering.block(block, label, last)
    frame.loops.pop()
    frame.labels.pop()
    return body


def _while(lowering: Lowering, statement: nodes.While, label: ir.Label) -> None:
    before, test = lowering.out.capture(
        lambda: logic.condition(lowering, statement.condition)
    )
    if before:
        before.append(
            building.break_when(statement.line, building.negation(test), label)
        )
        test = building.boolean(True)
    body = before + _body(lowering, statement.body, label)
    lowering.emit(ir.While(statement.line, label, test, body, []))


def _repeat(lowering: Lowering, statement: nodes.Repeat, label: ir.Label) -> None:
    def until() -> None:
        line = lowering.line = statement.condition.line
        test = logic.condition(lowering, statement.condition)
        if type(test) is not ir.Constant:
            leave = lowering.jump(JumpTarget(label, "break", "done"))
            lowering.emit(building.when(line, test, [leave]))
        elif is_always_true(test):
            lowering.emit(lowering.jump(JumpTarget(label, "break", "done")))

    body = _body(lowering, statement.body, label, Step(statement.body.end, until))
    lowering.emit(ir.While(statement.line, label, building.boolean(True), body, []))


def _numeric_for(
    lowering: Lowering, statement: nodes.NumericFor, label: ir.Label
) -> None:
    step = [] if statement.step is None else [statement.step]
    bounds = lowering.values(statement.first, statement.limit, *step)
    stride = bounds[2].type if step else Type(INTEGER, 1, 1)
    variable = lowering.primitives.loop_variable(bounds[0].type, bounds[1].type, stride)
    is_integer = bounds[
        0
    ].type.kinds == stride.kinds == INTEGER and not variable.may_be(FLOAT)
    is_native = (
        is_integer
        and bounds[1].type.kinds == INTEGER
        and (stride.low > 0 or stride.high < 0)
    )
    given = Type(INTEGER if is_integer else NUMBER)
    source = ir.Range(given, ir.EFFECTFUL, bounds, is_native, ir.Site(statement.line))
    lowering.emit(_for(lowering, statement, [statement.binding], source, label))


def _for(
    lowering: Lowering,
    statement: nodes.NumericFor | nodes.GenericFor,
    bindings: list[nodes.Binding],
    source: ir.Range | ir.Entries | ir.Iterate,
    label: ir.Label,
) -> ir.For:
    """The source's type is that of the first value that it gives each time."""
    count = len(lowering.frame.declared)
    prologue, targets = lowering.out.capture(
        lambda: [
            _bind(lowering, binding, ANY if position else source.type)
            for position, binding in enumerate(bindings)
        ]
    )
    body = prologue + _body(lowering, statement.body, label)
    return ir.For(statement.line, label, targets, source, body, lowering.release(count))


def _bind(
    lowering: Lowering, binding: nodes.Binding, given: Type
) -> ir.Local | ir.Temporary:
    local = lowering.declare(lowering.scopes.declared[binding])
    is_widened = local.variable.is_assigned and local.type.kinds & ~given.kinds
    if not (local.is_cell or is_widened):
        lowering.frame.declared.append(local)
        return local
    proven = local.type if given.kinds == ANY_KIND else given
    upcoming = building.temporary(f"next_{binding.name}", proven)
    assignments.declare(lowering, local, upcoming)
    return upcoming


def _generic_for(
    lowering: Lowering, statement: nodes.GenericFor, label: ir.Label
) -> None:
    bindings, sources, line = statement.bindings, statement.values, statement.line
    entries = _entries(lowering, bindings[0], sources) if len(bindings) <= 2 else None
    if entries is not None:
        return lowering.emit(_for(lowering, statement, bindings, entries, label))
    triple = as_results(*value_list(lowering, sources))
    start, member = sources[0], _likely_called(lowering, sources[0])
    iteration = None if member is None else member.iteration
    is_native = (
        iteration == "other" or iteration == "pairs" and lowering.may_close_pairs
    )
    is_native |= type(start) is nodes.Name and start.name == "next"
    holder = building.temporary("loop") if _may_close(lowering, sources) else None
    is_unclosed = holder is not None or not is_open(lowering.facts, sources[-1])
    is_unclosed |= not lowering.primitives.version.has_attributes
    rows = ir.Iterate(
        ANY,
        ir.EFFECTFUL,
        holder or triple,
        len(bindings),
        is_unclosed and not is_native,
        ir.Site(line, ir.ITERATOR_NAMES),
    )
    loop = _for(lowering, statement, bindings, rows, label)
    if holder is None:
        return lowering.emit(loop)
    if lowering.counts_memory:
        lowering.frame.temporaries.append(holder)
    return lowering.emit(ir.CloseLoop(line, holder, triple, [loop]))


def _likely_called(lowering: Lowering, expression: nodes.Expression) -> Member | None:
    """The library function that a call seems to be of, going by its name if need be."""
    if type(expression) is nodes.MethodCall:
        return lowering.primitives.members_of("string").get(expression.method.value)
    if type(expression) is not nodes.Call:
        return None
    callee, facts = expression.callee, lowering.facts
    member = facts.library.get(callee) or facts.likely_library.get(callee)
    is_global = callee in lowering.scopes.globals
    if member is None and is_global and type(callee) is nodes.Name:
        return lowering.primitives.find(callee.name)
    return member


def _entries(
    lowering: Lowering, key: nodes.Binding, sources: list[nodes.Expression]
) -> ir.Entries | None:
    """For a loop over `pairs(t)` or `ipairs(t)`."""
    match sources:
        case [nodes.Call(callee=callee, arguments=[table]) as call]:
            member = _likely_called(lowering, call)
        case _:
            return None
    if member is None or member.iteration is None or member.iteration == "other":
        return None
    if member.iteration == "pairs" and lowering.may_close_pairs:
        return None
    is_proven = callee in lowering.facts.library and not is_open(lowering.facts, table)
    function, argument = items(*value_list(lowering, [table], [lowering.value(callee)]))
    counts = is_proven and member.iteration == "items"
    if "__ipairs" in lowering.primitives.version.table_events:
        variable = lowering.scopes.declared[key]
        counts &= lowering.facts.type_of_variable(variable).is_only(INTEGER)
    given = Type(INTEGER) if counts else ANY
    site = ir.Site(call.line, (describe(lowering, callee),))
    return ir.Entries(
        given, ir.EFFECTFUL, function, argument, member.iteration, is_proven, site
    )


def _may_close(lowering: Lowering, sources: list[nodes.Expression]) -> bool:
    if not lowering.primitives.version.has_attributes:
        return False
    last = sources[-1]
    if len(sources) >= _CLOSED or not is_open(lowering.facts, last):
        return len(sources) >= _CLOSED
    member = _likely_called(lowering, last) if len(sources) == 1 else None
    if member is not None and member.iteration is not None:
        return member.iteration == "pairs" and lowering.may_close_pairs
    if isinstance(last, (nodes.Call, nodes.MethodCall)):
        most = lowering.facts.results_of(last).most
        return most is None or len(sources) - 1 + most >= _CLOSED
    return True
