"""Gives types to the parameters of functions that have unknown callers.

Annotations and runs come first, then what the function's own code asks of a parameter.
One that nothing shows is dynamic, but only once its known callers have had their turn.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from intopy.languages.lua.inferred.structures import Parameter, Signature
from intopy.languages.lua.inferred.types import (
    A_NUMBER,
    A_STRING,
    AN_INTEGER,
    DYNAMIC,
    NEVER,
    Type,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import all_nodes, key_of, library_name, table_of
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.cleanup.variables import local_read_by
from intopy.languages.lua.porting.inference.analyses import defaults
from intopy.languages.lua.porting.inference.inputs import comments, hints, tolerance
from intopy.languages.lua.porting.inference.rules import functions
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import FLOAT, INTEGER, NIL, NUMBER, TABLE


def seed(walker: Walker, signatures: Sequence[Signature]) -> None:
    """Stops after the first step that adds anything."""
    unknown = [
        (signature, position)
        for signature in signatures
        if signature.functions[0].scope.parent
        if _is_open(signature) or signature.is_public
        for position, parameter in enumerate([*signature.parameters])
        if (position or not signature.is_method)
        and parameter not in walker.generic_parameters
        and not _seed(walker, signature, position, parameter)
    ]
    for signature in filter(_is_open, signatures):
        if signature.rest is not None and signature.functions[0].scope.parent:
            walker.flow(DYNAMIC, signature.rest)
    if walker.has_changed:
        return
    for signature in signatures:
        if signature.is_escaped or signature.is_public:
            _widen(walker, signature)
    if walker.has_changed:
        return
    for signature, position in unknown:
        guess = _guess(walker, signature, position, set())
        functions.pass_to(walker, signature.parameters[position], guess)
    if walker.has_changed:
        return
    uncalled = [it for it in unknown if it[0].fewest_arguments is None]
    for signature, position in uncalled or unknown:
        functions.pass_to(walker, signature.parameters[position], DYNAMIC)


def _widen(walker: Walker, signature: Signature) -> None:
    """Unknown callers may pass all that the code accepts, unless a comment says not."""
    for position, parameter in enumerate(signature.parameters):
        is_receiver = signature.is_method and not position
        is_settled = parameter.passed.type.is_dynamic or is_receiver
        if is_settled or parameter in walker.generic_parameters:
            continue
        for named in hints.parameters_at(signature, position):
            if comments.annotated(walker, *named).is_never:
                more = tolerance.accepted(walker, *named, parameter.passed.type)
                functions.pass_to(walker, parameter, more)
    if signature.rest and tolerance.takes_any_rest(walker, signature, set()):
        walker.flow(DYNAMIC, signature.rest)


def _is_open(signature: Signature) -> bool:
    return signature.is_escaped or signature.fewest_arguments is None


def _seed(
    walker: Walker, signature: Signature, position: int, parameter: Parameter
) -> bool:
    """False if nothing shows what unknown callers pass."""
    named = hints.parameters_at(signature, position)
    # Hints are bolder in a script, which has no callers in Python.
    walker.module = walker.modules_of.get(signature.functions[0], walker.module)
    given = defaults.at(walker, signature, position) or NEVER
    for function, local in named:
        given = walker.join(given, comments.annotated(walker, function, local))
    is_shown = True
    if _is_open(signature):
        if any(walker.record.variable(local).kinds & ~NIL for _, local in named):
            seen = hints.for_argument(walker, signature, position, DYNAMIC)
            given = walker.join(given, seen)
            if seen.kinds & NUMBER == INTEGER and _is_quantity(walker, named):
                given = walker.join(given, A_NUMBER)
        elif given.kinds:
            given = given.optional() if signature.is_escaped else given
        elif not (walker.record.lines or _is_equality(walker, signature)):
            given = _checked_or_dynamic(walker, signature, position)
        else:
            is_shown = bool(parameter.passed.type.present().kinds)
    if signature.is_escaped and len(named) < len(signature.functions):
        given = given.optional()
    functions.pass_to(walker, parameter, given)
    return is_shown


def _is_equality(walker: Walker, signature: Signature) -> bool:
    """A typed `__eq` asserts that it is given an instance of its own class."""
    member = walker.methods.get(signature.functions[0])
    return member is not None and member[1].name == "__eq"


def _is_quantity(walker: Walker, named: list[tuple[ir.Function, ir.Local]]) -> bool:
    """Whether it is added to floats or compared with them, and never counts anything.

    Then other callers may well pass a float, although the runs passed only integers.
    """
    typing, pending, meets_floats = walker.typing, [*named], False
    for function, local in pending:
        for node in all_nodes(function.body):
            parts = operands(node)
            own = [each for each in parts if local_read_by(each) is local]
            if not own:
                continue
            symbol = node.operator.symbol if type(node) is ir.Arithmetic else ""
            if symbol in ("+", "-") or type(node) is ir.Order:
                meets_floats |= any(
                    typing[each].may_be(FLOAT) and not typing[each].is_dynamic
                    for each in parts
                )
            elif (
                type(node) is ir.Call
                and own[0] in node.arguments
                and node in typing.callees
            ):
                position = tolerance.position_of(node, own[0])
                taken = hints.parameters_at(typing.callees[node].find(), position)
                pending += [each for each in taken if each not in pending]
            elif (
                symbol not in ("", "*", "/", "^")
                or type(node) is ir.Range
                or (isinstance(node, (ir.Index, ir.Store)) and node.key in own)
                or library_name(node).startswith(("string.", "table."))
            ):
                return False
    return meets_floats


def _checked_or_dynamic(walker: Walker, signature: Signature, position: int) -> Type:
    checked = hints.checked(walker, signature, position)
    return DYNAMIC if checked.is_never else checked


def _guess(
    walker: Walker, signature: Signature, position: int, tried: set[Parameter]
) -> Type:
    """`NEVER` unless the function's checks, or else all its uses, show one type."""
    checked = hints.checked(walker, signature, position)
    named = hints.parameters_at(signature, position)
    tried.add(signature.parameters[position])
    if checked.kinds or any(local in walker.inspected for _, local in named):
        return checked
    uses = [
        it for function, local in named for it in _uses(walker, function, local, tried)
    ]
    names = {it for it in uses if isinstance(it, str)}
    types = [it for it in uses if isinstance(it, Type) and not it.is_dynamic]
    if names:
        owner = hints.having(walker, names)
        is_open = owner.is_never and not signature.is_escaped
        types.append(_record_with(walker, names) if is_open else owner)
    if AN_INTEGER in types:
        types = [each for each in types if each != A_NUMBER]
    kinds = {it.present().kinds for it in types if it.present().kinds}
    if len(kinds) != 1 or NEVER in types[-1:] and names:
        return NEVER
    found = next(it for it in types if it.present().kinds).present().unbounded()
    return hints.unless_tested(walker, found, named[0][1])


def _uses(
    walker: Walker, function: ir.Function, local: ir.Local, tried: set[Parameter]
) -> Iterator[Type | str]:
    """The types that it is used as, and the names that are looked up in it."""
    for node in all_nodes(function.body):
        for operand in operands(node):
            if local_read_by(operand) is not local:
                continue
            if table_of(node) is operand and (name := key_of(node)):
                yield name
            elif type(node) is ir.Arithmetic:
                yield AN_INTEGER if node.operator.family == "bitwise" else A_NUMBER
            elif type(node) is ir.Range or library_name(node).startswith("math."):
                yield A_NUMBER
            elif type(node) is ir.Call and operand in node.arguments:
                yield _taken_by(walker, node, operand, tried)


def _taken_by(
    walker: Walker, call: ir.Call, argument: ir.Expression, tried: set[Parameter]
) -> Type:
    position = tolerance.position_of(call, argument)
    if library_name(call).startswith("string.") and not position:
        return A_STRING
    callee = walker.typing.callees.get(call)
    if callee is None or call in walker.typing.generic_calls:
        return NEVER
    for parameter in callee.find().parameters[position : position + 1]:
        if parameter.passed.type.present().kinds:
            return parameter.passed.type
        if parameter not in tried:
            return _guess(walker, callee.find(), position, tried)
    return NEVER


def _record_with(walker: Walker, names: set[str]) -> Type:
    """The one kind of record that has all these fields. One name says too little."""
    shapes = {each.find() for each in walker.typing.shapes.values()}
    fitting = [it for it in shapes if it.form == "record" and names <= it.fields.keys()]
    is_clear = len(fitting) == 1 and len(names) > 1
    return Type(TABLE, table=fitting[0]) if is_clear else NEVER
