"""`local`, assignment and named functions."""

from __future__ import annotations

from collections import Counter

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import converted, effect_of
from intopy.languages.lua.ir.walking import subexpressions
from intopy.languages.lua.lowering.context import Lowering
from intopy.languages.lua.lowering.expressions import functions, indexing
from intopy.languages.lua.lowering.expressions.indexing import Place
from intopy.languages.lua.lowering.naming import function_name, value_name
from intopy.languages.lua.lowering.value_lists import adjust, unpack, value_list
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import BOOLEAN, FUNCTION


def local(lowering: Lowering, statement: nodes.Local, docstring: str | None) -> None:
    variables = [lowering.scopes.declared[binding] for binding in statement.bindings]
    sources, definitions = statement.values, lowering.conventions.definitions
    if len(variables) == len(sources) == 1 and type(sources[0]) is nodes.Function:
        return local_function(lowering, variables[0], sources[0], docstring)
    hint = variables[0].name if len(variables) == 1 else ""
    values, rest = value_list(lowering, sources, hint=hint, count=len(variables))
    declared = [*map(lowering.declare, variables)]
    unpacked = declared[len(values) :] if rest is not None else []
    if len(unpacked) > 1 and not any(
        each.is_cell or each.variable in definitions for each in unpacked
    ):
        declared = declared[: len(values)]
    else:
        values, unpacked = adjust(lowering, values, rest, len(declared)), []
    # No value can mention these variables, so they may be bound one by one.
    for each, value in zip(declared, values, strict=True):
        if each.variable in definitions or _is_library_alias(lowering, each, value):
            each.is_definition = True
            given = None if each.variable.initializer is None else value
            lowering.emit(ir.Declare(lowering.line, each, given))
            lowering.frame.declared.append(each)
        else:
            declare(lowering, each, value)
    if rest is not None and unpacked:
        declaration = unpack(lowering, unpacked, rest)
        declaration.is_declaration = True
        lowering.emit(declaration)
        lowering.frame.declared += unpacked
    return None


def declare(lowering: Lowering, declared: ir.Local, value: ir.Expression) -> None:
    declared.is_unboxed = declared.type.is_only(BOOLEAN)
    value = converted(value, declared.is_unboxed)
    lowering.emit(ir.Declare(lowering.line, declared, value))
    lowering.frame.declared.append(declared)


def _is_constant(declared: ir.Local) -> bool:
    return not declared.variable.is_assigned and not declared.is_cell


def _is_library_alias(
    lowering: Lowering, declared: ir.Local, value: ir.Expression
) -> bool:
    is_function = (
        value.local.is_definition
        if type(value) is ir.Read
        else type(value) is ir.Library and value.type.kinds == FUNCTION
    )
    return (
        is_function
        and declared.variable.initializer in lowering.facts.library
        and _is_constant(declared)
    )


def local_function(
    lowering: Lowering,
    variable: Variable,
    source: nodes.Function,
    docstring: str | None,
) -> None:
    """The function may mention its own variable, which therefore comes first."""
    declared = lowering.declare(variable)
    is_definition = variable in lowering.conventions.definitions
    declared.is_definition = is_definition or _is_constant(declared)
    lowering.emit(ir.Declare(lowering.line, declared, None))
    lowering.frame.declared.append(declared)
    if declared.is_definition:
        functions.define(lowering, source, declared, docstring)
    else:
        closure = functions.closure(lowering, source, variable.name, docstring)
        lowering.emit(ir.Assign(lowering.line, declared, closure))


def assign_one(
    lowering: Lowering,
    target: nodes.Name | nodes.Index,
    source: nodes.Expression,
    docstring: str | None,
) -> None:
    variable = (
        lowering.scopes.locals.get(target) if type(target) is nodes.Name else None
    )
    hint = function_name(target) if type(source) is nodes.Table else ""
    value: ir.Expression
    if variable is None:
        if type(source) is nodes.Function:
            return _store_function(lowering, target, source, docstring)
        return indexing.assign(lowering, target, source, hint)
    if type(source) is not nodes.Function:
        value = lowering.expression(source, hint)
    elif lowering.conventions.definitions.get(variable) is source:
        functions.define(lowering, source, lowering.locals[variable], docstring)
        return None
    else:
        value = functions.closure(lowering, source, function_name(target), docstring)
    assignment = _assignment(lowering, lowering.locals[variable], value)
    if lowering.is_readable:
        assignment.is_extension = source in lowering.usage.extensions
        if not (lowering.gotos or assignment.is_extension):
            usage = lowering.usage
            assignment.indexings = usage.indexings_once_settled(variable, source)
    return lowering.emit(assignment)


def _assignment(
    lowering: Lowering, target: ir.Local, value: ir.Expression
) -> ir.Assign:
    return ir.Assign(lowering.line, target, converted(value, target.is_unboxed))


def _store_function(
    lowering: Lowering,
    target: nodes.Name | nodes.Index,
    source: nodes.Function,
    docstring: str | None,
) -> None:
    hint = function_name(target)
    match target:
        case nodes.Index(key=nodes.String(value=key)) if (
            key[:1] == "_" != key[1:2] and hint[0] != "_"
        ):
            # What the author marks as private stays so.
            hint = f"_{hint}"
    closure = functions.closure(lowering, source, hint, docstring)
    lowering.emit(indexing.store(lowering, indexing.place(lowering, target), closure))


def assign_many(lowering: Lowering, statement: nodes.Assign) -> None:
    """Lua evaluates the targets' parts, then the values, then stores from the right."""
    targets, variables = statement.targets, lowering.scopes.locals
    assigned = [
        variables[t] for t in targets if type(t) is nodes.Name and t in variables
    ]
    if len(set(assigned)) == len(targets):
        return rebind(lowering, assigned, statement.values)
    # The variables still to come, which are stored first.
    to_come = Counter(assigned)

    def settled(value: ir.Expression, is_late: bool, hint: str) -> ir.Expression:
        reads_target = any(to_come[variable] for variable in _variables_read_by(value))
        if reads_target or not (value.is_stable or is_late):
            return lowering.save(value, hint)
        return value

    places: list[Variable | Place] = []
    for target in targets:
        if type(target) is nodes.Name and target in variables:
            places.append(variables[target])
            to_come[variables[target]] -= 1
            continue
        field = indexing.place(lowering, target)
        hint = value_name(target.table) if type(target) is nodes.Index else "table"
        field.table = settled(field.table, field.is_late[0], hint)
        field.key = settled(field.key, field.is_late[1], "key")
        field.is_late = True, True
        places.append(field)
    to_come.update(assigned)
    values, rest = value_list(lowering, statement.values, count=len(targets))
    values = adjust(lowering, values, rest, len(targets))
    if lowering.is_readable and _store_together(lowering, places, values):
        return None
    for position, target in enumerate(targets[:-1]):
        values[position] = settled(values[position], False, value_name(target))
    for place, value in zip(reversed(places), reversed(values), strict=True):
        if isinstance(place, Variable):
            lowering.emit(_assignment(lowering, lowering.locals[place], value))
        else:
            lowering.emit(indexing.store(lowering, place, value))
    return None


def _variables_read_by(value: ir.Expression) -> list[Variable]:
    return [
        part.local.variable for part in subexpressions([value]) if type(part) is ir.Read
    ]


def _store_together(
    lowering: Lowering, places: list[Variable | Place], values: list[ir.Expression]
) -> bool:
    """As one statement, where that keeps every order that shows."""
    fields = [place for place in places if isinstance(place, Place)]
    if not 1 < len(fields) == len(places) or not all(
        field.table.is_stable and field.key.is_stable for field in fields
    ):
        return False
    pairs = list(zip(fields, values, strict=True))
    keys = {field.key.constant for field in fields} - {None}
    if len(keys) < len(fields) or not all(field.is_raw for field in fields):
        if effect_of(*values) == ir.EFFECTFUL:
            return False
        pairs.reverse()
    stores = [indexing.store(lowering, field, value) for field, value in pairs]
    lowering.emit(ir.StoreMany(lowering.line, stores))
    return True


def rebind(
    lowering: Lowering, variables: list[Variable], sources: list[nodes.Expression]
) -> None:
    """Assigns distinct local variables at once."""
    targets = [lowering.locals[variable] for variable in variables]
    values, rest = value_list(lowering, sources, count=len(targets))
    are_plain = not any(each.is_unboxed or each.is_view for each in targets)
    if rest is not None and not values and len(targets) > 1 and are_plain:
        return lowering.emit(unpack(lowering, targets, rest))
    values = adjust(lowering, values, rest, len(targets))
    assignments = [
        _assignment(lowering, target, value)
        for target, value in zip(targets, values, strict=True)
    ]
    changes = [each for each in assignments if not _changes_nothing(each)]
    if len(changes) > 1:
        targets, values = [c.local for c in changes], [c.value for c in changes]
        return lowering.emit(ir.AssignMany(lowering.line, targets, values))
    lowering.out.statements += changes
    return None


def _changes_nothing(assignment: ir.Assign) -> bool:
    value = assignment.value
    return (
        type(value) is ir.Read and value.is_stable and value.local is assignment.local
    )
