"""`local`, assignment and named functions."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from intopy.emit import build
from intopy.languages.lua.codegen import (
    calls,
    constructors,
    defaults,
    expressions,
    functions,
    indexing,
    logic,
    standard,
    strings,
    variables,
)
from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.codegen.operands import Many, Operand, as_lua_static, fits
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY_KIND, FUNCTION


def adjust(
    lowering: Lowering, operands: list[Operand], rest: Many | None, count: int
) -> list[Operand]:
    """Just so many values. Any others are still evaluated, in their turn."""
    missing = count - len(operands)
    if rest is None and not missing:
        return operands
    if rest is not None and missing == 1:
        return [*operands, calls.first_of(lowering, rest)]
    surplus = operands[count:] + ([rest.operand] if rest else [])
    if all(operand.is_stable for operand in surplus) and (rest is None or missing <= 0):
        return operands[:count] + [expressions.nil() for _ in range(missing)]
    kept = [o if o.is_stable else lowering.save(o) for o in operands[:count]]
    if rest is None or missing <= 0:
        for operand in surplus:
            if not operand.is_stable:
                lowering.emit(ast.Expr(operand.node))
        return kept
    names = [lowering.invent_temporary("result") for _ in range(missing)]
    _unpack(lowering, [build.target(name) for name in names], rest)
    return kept + [
        lowering.temporary(name, result)
        for name, result in zip(names, _unpacked(rest, missing), strict=True)
    ]


def _unpacked(rest: Many, count: int) -> list[Operand]:
    """What is known of each value that `_unpack` gives."""
    is_typed = calls.is_exactly(rest, count)
    return [
        Operand(
            rest.operand.node,
            rest.results.at(position),
            rest.static_at(position) if is_typed else ANY_KIND,
        )
        for position in range(count)
    ]


def _unpack(lowering: Lowering, targets: Sequence[ast.expr], rest: Many) -> None:
    values = calls.take(lowering, rest, len(targets))
    lowering.emit(build.assign(build.targets(targets), values))


def local(
    lowering: Lowering, statement: nodes.Local, docstring: ast.stmt | None
) -> None:
    declared = [lowering.scopes.declared[binding] for binding in statement.bindings]
    definitions = lowering.conventions.definitions
    if len(declared) == len(statement.values) == 1:
        source = statement.values[0]
        if type(source) is nodes.Function:
            return local_function(lowering, declared[0], source, docstring)
        if defaults.declare(lowering, declared[0], source):
            return None
    operands, rest = _initial_values(lowering, declared, statement.values)
    unpacked = declared[len(operands) :] if rest is not None else []
    if len(unpacked) > 1 and all(_takes_any_value(lowering, v) for v in unpacked):
        declared = declared[: len(operands)]
    else:
        operands, unpacked = adjust(lowering, operands, rest, len(declared)), []
    # No value can mention these variables, so they may be bound one by one.
    for variable, operand in zip(declared, operands, strict=True):
        is_alias = (
            variable.initializer in lowering.facts.library
            and operand.static == FUNCTION
        )
        if variable in definitions or (
            is_alias and _is_plain_constant(lowering, variable)
        ):
            name = variables.allocate_definition(lowering, variable).name
            if variable.initializer is not None:
                lowering.emit(build.assign(name, operand.node))
        else:
            variables.declare(lowering, variable, operand)
    if rest is not None and unpacked:
        _declare_unpacked(lowering, unpacked, rest)
    return None


def _initial_values(
    lowering: Lowering, declared: list[Variable], sources: list[nodes.Expression]
) -> tuple[list[Operand], Many | None]:
    hint = declared[0].name if len(declared) == 1 else ""
    if len(declared) != len(sources) or not lowering.is_annotated:
        return calls.value_list(lowering, sources, hint=hint, count=len(declared))

    def lower(pair: tuple[Variable, nodes.Expression]) -> Operand:
        variable, source = pair
        is_callee = variables.wants_callee(lowering, variable)
        function = standard.function(lowering, source) if is_callee else None
        return function or expressions.value(lowering, source, hint)

    return lowering.out.extend([], zip(declared, sources, strict=True), lower), None


def _declare_unpacked(lowering: Lowering, declared: list[Variable], rest: Many) -> None:
    targets: list[ast.expr] = []
    for variable, value in zip(declared, _unpacked(rest, len(declared)), strict=True):
        static = value.static
        if static != ANY_KIND and variable.is_assigned:
            wanted = as_lua_static(variables.static_of(lowering, variable))
            static = wanted if fits(static, wanted) else ANY_KIND
        storage, is_new = variables.allocate(lowering, variable, static)
        storage.narrowings.add(value.static)
        if is_new and static != value.static:
            annotation = lowering.type_expression(static)
            lowering.emit(
                ast.AnnAssign(build.target(storage.name), annotation, None, 1)
            )
        targets.append(build.target(storage.name))
    _unpack(lowering, targets, rest)
    for variable in declared:
        variables.guard_once(lowering, variable)


def _is_plain_constant(lowering: Lowering, variable: Variable) -> bool:
    return not variable.is_assigned and not variables.needs_cell(lowering, variable)


def _takes_any_value(lowering: Lowering, variable: Variable) -> bool:
    return (
        variable not in lowering.conventions.definitions
        and not variables.needs_cell(lowering, variable)
    )


def local_function(
    lowering: Lowering,
    variable: Variable,
    function: nodes.Function,
    docstring: ast.stmt | None,
) -> None:
    if variable in lowering.conventions.definitions or _is_plain_constant(
        lowering, variable
    ):
        name = variables.allocate_definition(lowering, variable).name
        made = functions.define(lowering, function, name, docstring, variable)
        if type(made) is not ast.Name:
            lowering.emit(build.assign(name, made))
        return
    # The function may mention its own variable, which must then come first.
    placeholder = expressions.nil()
    storage, is_new = variables.allocate(lowering, variable, ANY_KIND)
    if storage.is_cell:
        annotation = variables.annotation_of(lowering, storage) if is_new else None
        cell = lowering.helper("Cell", placeholder.node)
        lowering.emit(build.assign(storage.name, cell, annotation))
        made = functions.closure(lowering, function, variable.name, docstring).node
        lowering.emit(build.assign(variables.place_of(storage, build.STORE), made))
        return
    if lowering.conventions.captured_afresh(lowering.scopes.functions[function]):
        made = functions.define(lowering, function, storage.name, docstring, variable)
    else:
        made = functions.closure(lowering, function, variable.name, docstring).node
    annotation = lowering.annotation(ANY_KIND) if is_new else None
    lowering.emit(build.assign(storage.name, made, annotation))


def function_name(target: nodes.Expression) -> str:
    """`Account:deposit` gives `account_deposit`."""
    words: list[str] = []
    while type(target) is nodes.Index and len(words) < 3:
        if type(target.key) is nodes.String:
            words.append(constructors.identifier_or(target.key.value, ""))
        target = target.table
    if type(target) is nodes.Name and target.name not in ("self", "M", "_M"):
        words.append(_snake_case(target.name) if words else target.name)
    return "_".join(word for word in reversed(words) if word) or "function"


@lru_cache(maxsize=64)
def _snake_case(name: str) -> str:
    letters = [
        f"_{letter}" if letter.isupper() and before.islower() else letter
        for before, letter in zip(" " + name, name, strict=False)
    ]
    return constructors.identifier_or("".join(letters).lower(), "")


def assign_one(
    lowering: Lowering,
    target: nodes.Name | nodes.Index,
    source: nodes.Expression,
    docstring: ast.stmt | None = None,
) -> None:
    variable = (
        lowering.scopes.locals.get(target) if type(target) is nodes.Name else None
    )
    hint = function_name(target) if type(source) is nodes.Table else ""
    if type(source) is nodes.Function:
        if (
            variable is not None
            and lowering.conventions.definitions.get(variable) is source
        ):
            functions.define(
                lowering, source, lowering.storage[variable].name, docstring
            )
            return
        if variable is None:
            return _store_function(lowering, target, source, docstring)
        value = functions.closure(lowering, source, function_name(target), docstring)
    elif variable is None:
        return indexing.assign(lowering, target, source, hint)
    elif defaults.assign(lowering, variable, source):
        return variables.add_view(lowering, variable, source)
    elif source in lowering.habits.extensions:
        assert type(source) is nodes.Binary
        return strings.extend(lowering, variable, source)
    else:
        value = expressions.value(lowering, source, hint)
    variables.assign(lowering, variable, value)
    return variables.add_view(lowering, variable, source)


def _store_function(
    lowering: Lowering,
    target: nodes.Name | nodes.Index,
    function: nodes.Function,
    docstring: ast.stmt | None,
) -> None:
    """`@stored_in(table, "name")` says where a `def` goes before its body does."""
    hint = function_name(target)
    match target:
        case nodes.Index(key=nodes.String(value=key)) if (
            lowering.is_annotated and key[:1] == "_" != key[1:2] and hint[0] != "_"
        ):
            # What the author marks as private stays so.
            hint = f"_{hint}"
    value = functions.closure(lowering, function, hint, docstring)
    statements = lowering.out.statements
    definition = statements[-1]
    field = indexing.place(lowering, target)
    if (
        lowering.is_annotated
        and type(value.node) is ast.Name
        and definition is statements[-1]
        and type(field.key.node) is ast.Constant
        and type(field.key.node.value) is str
    ):
        assert type(definition) is ast.FunctionDef
        node = lowering.helper("stored_in", lowering.lua(field.table), field.key.node)
        definition.decorator_list.append(
            lowering.mark(node, lowering.line, field.description)
        )
    else:
        indexing.store(lowering, field, value)


def assign_many(lowering: Lowering, statement: nodes.Assign) -> None:
    """Lua evaluates the targets' parts, then the values, then stores from the right."""
    targets = statement.targets
    variables_of = lowering.scopes.locals
    assigned = [
        variables_of[t] for t in targets if type(t) is nodes.Name and t in variables_of
    ]
    if len(set(assigned)) == len(targets):
        return rebind(lowering, assigned, statement.values)
    # The variables still to come, which are stored first.
    names = Counter(lowering.storage[variable].name for variable in assigned)

    def settled(operand: Operand, is_late: bool, hint: str) -> Operand:
        mentions_target = type(operand.node) is not ast.Constant and any(
            type(part) is ast.Name and names[part.id] for part in ast.walk(operand.node)
        )
        if mentions_target or not (operand.is_stable or is_late):
            return lowering.save(operand, hint)
        return operand

    places: list[Variable | indexing.Place] = []
    for target in targets:
        if type(target) is nodes.Name and target in variables_of:
            places.append(variables_of[target])
            names[lowering.storage[variables_of[target]].name] -= 1
            continue
        field = indexing.place(lowering, target)
        hint = logic.name_for(target.table) if type(target) is nodes.Index else "table"
        field.table = settled(field.table, field.is_late[0], hint)
        field.key = settled(field.key, field.is_late[1], "key")
        field.is_late = True, True
        places.append(field)
    names.update(lowering.storage[variable].name for variable in assigned)
    operands = adjust(
        lowering,
        *calls.value_list(lowering, statement.values, count=len(targets)),
        len(targets),
    )
    if lowering.is_annotated and _store_together(lowering, places, operands):
        return None
    for position in range(len(operands) - 1):
        operands[position] = settled(
            operands[position], False, logic.name_for(targets[position])
        )
    for place, operand in zip(reversed(places), reversed(operands), strict=True):
        if isinstance(place, Variable):
            variables.assign(lowering, place, operand)
        else:
            indexing.store(lowering, place, operand)
    return None


def _store_together(
    lowering: Lowering, places: list[Variable | indexing.Place], operands: list[Operand]
) -> bool:
    """As Python's own tuple assignment, where that keeps every order that shows."""
    fields = [place for place in places if isinstance(place, indexing.Place)]
    if not 1 < len(fields) == len(places) or not all(
        field.table.is_stable and field.key.is_stable for field in fields
    ):
        return False
    pairs = list(zip(fields, operands, strict=True))
    keys = {f.key.node.value for f in fields if type(f.key.node) is ast.Constant}
    if len(keys) < len(fields) or not all(field.is_raw for field in fields):
        if not all(operand.is_pure for operand in operands):
            return False
        pairs.reverse()
    targets = [indexing.target_for(lowering, field, value) for field, value in pairs]
    values = build.tuple_of(lowering.lua(value) for _, value in pairs)
    lowering.emit(build.assign(build.targets(targets), values))
    return True


def rebind(
    lowering: Lowering, targets: list[Variable], sources: list[nodes.Expression]
) -> None:
    """Assigns distinct local variables at once."""
    operands, rest = calls.value_list(lowering, sources, count=len(targets))
    storages = [lowering.storage[variable] for variable in targets]
    places = [variables.place_of(storage, build.STORE) for storage in storages]
    takes_any = all(s.static == ANY_KIND and not s.is_view for s in storages)
    if rest is not None and not operands and len(targets) > 1 and takes_any:
        return _unpack(lowering, places, rest)
    operands = adjust(lowering, operands, rest, len(targets))
    changes = [
        (variable, place, operand)
        for variable, place, operand in zip(targets, places, operands, strict=True)
        if not (
            type(operand.node) is ast.Name
            and operand.is_stable
            and operand.node.id == lowering.storage[variable].name
        )
    ]
    if len(changes) == 1:
        variables.assign(lowering, changes[0][0], changes[0][2])
    elif changes:
        values = [
            variables.held(lowering, variable, value) for variable, _, value in changes
        ]
        destination = build.targets([place for _, place, _ in changes])
        lowering.emit(build.assign(destination, build.tuple_of(values)))
    return None
