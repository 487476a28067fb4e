"""Makes a Python module's names of the table that a Lua module returns."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass, field

from intopy.emit.ports import Cause
from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_nodes,
    in_place_of,
    key_of,
    library_call,
    own_nodes,
    table_of,
    transform,
    with_field_comments,
)
from intopy.languages.lua.ir.walking import Body, operands
from intopy.languages.lua.porting.cleanup.aliases import resolve_aliases
from intopy.languages.lua.porting.cleanup.variables import (
    local_read_by,
    new_local,
    read_from,
    top_level,
)
from intopy.languages.lua.porting.linking.callable_modules import (
    find_attachment,
    make_field,
)
from intopy.languages.lua.porting.linking.fields import use_variables
from intopy.languages.lua.porting.record.record import Record
from intopy.languages.lua.types.lattice import ANY


@dataclass(slots=True)
class _Table:
    """A table that a module declares with names for its only keys, and returns."""

    declaration: ir.Declare
    constructor: ir.NewTable
    cause: Cause
    # The statement that makes it callable, if one does.
    attachment: ir.Evaluate | None
    # The line on which each key is first mentioned.
    keys: dict[str, int] = field(default_factory=dict)
    has_functions: bool = False
    is_passed_on: bool = False
    # Its own module passes it on, and may mean that to add to it.
    is_lent: bool = False
    must_stay: bool = False


def link_tables(
    program: linked.Program, demoted: Set[Cause], record: Record
) -> list[Cause]:
    """Each `ModuleValue` stands for a module's result, whatever that is, until this."""
    modules = program.modules.values()
    tables: dict[linked.Module, _Table] = {}
    for module in modules:
        table = _returned_table(module)
        if table is not None and table.cause not in demoted:
            tables[module] = table
    _name_results(program, tables.keys())
    for module in modules:
        _survey(module, tables)
    kept = {
        module
        for module, table in tables.items()
        if table.must_stay
        or table.is_passed_on
        and not table.has_functions
        or table.is_lent
        and not _kept_its_keys(table, record)
    }
    tables = {module: table for module, table in tables.items() if module not in kept}
    _name_results(program, tables.keys())
    for module, table in tables.items():
        if table.attachment is not None:
            make_field(program, module, table.attachment, table.keys)
            _survey(module, tables)
    for module, table in tables.items():
        _declare_fields(module, table)

    def resolve(
        table: ir.Expression, key: str
    ) -> tuple[linked.Module, ir.Local] | None:
        if type(table) is linked.ModuleValue and key in table.module.fields:
            return table.module, table.module.fields[key]
        return None

    for module in modules:
        use_variables(module, resolve)
    return [table.cause for table in tables.values()]


def _returned_table(module: linked.Module) -> _Table | None:
    attachment = find_attachment(module)
    local = None if module.result is None else local_read_by(module.result)
    for statement in top_level(module):
        match statement:
            case ir.Declare(value=ir.NewTable(shape=tuple(keys), span=ir.Span() as at)):
                if statement.local is local and all(map(_is_name, keys)):
                    name, line = statement.local.variable.name, statement.line
                    cause = Cause(module.file, "table", at.start, line, line, name)
                    assert type(statement.value) is ir.NewTable
                    table = _Table(statement, statement.value, cause, attachment)
                    return None if statement.local.variable.is_assigned else table
    return None


def _is_name(key: str | None) -> bool:
    return key is not None and key.isascii() and key.isidentifier() and key[:2] != "__"


def _name_results(program: linked.Program, tables: Set[linked.Module]) -> None:
    """Leaves a `ModuleValue` for just these modules, in their own code too."""
    own = {local_read_by(module.result) for module in tables if module.result}
    for user in program.modules.values():

        def change(node: ir.Expression, user: linked.Module = user) -> ir.Expression:
            if type(node) is linked.ModuleValue and node.module not in tables:
                result = node.module.result
                assert type(result) is ir.Read
                return in_place_of(node, read_from(user, node.module, result.local))
            elif type(node) is ir.Read and node.local in own:
                return in_place_of(node, linked.ModuleValue(ANY, ir.STABLE, user))
            return node

        transform(top_level(user), change)
    resolve_aliases(program)


def _survey(user: linked.Module, tables: dict[linked.Module, _Table]) -> None:
    def note_value(table: _Table, value: ir.Expression) -> None:
        if type(value) is ir.Closure:
            table.has_functions = True
            names = [each.variable.name for each in value.function.parameters[:1]]
            table.must_stay |= names == ["self"]

    if own := tables.get(user):
        line = own.declaration.line
        for name, each in zip(
            own.constructor.shape or (), own.constructor.fields, strict=True
        ):
            own.keys[name] = line
            note_value(own, each.value)
    found, loading = all_nodes(top_level(user)), _calls_on_loading(user)
    stores = [it for node in found if type(node) is ir.StoreMany for it in node.stores]
    for node in (*(it for it in found if type(it) is not ir.StoreMany), *stores):
        for operand in operands(node):
            if type(operand) is not linked.ModuleValue or operand.module not in tables:
                continue
            table, key = tables[operand.module], key_of(node)
            is_called = type(node) is ir.Call and node.callee is operand
            if table.attachment and (is_called or node is table.attachment.value):
                continue
            is_indexed = table_of(node) is operand
            if is_indexed and key and _is_name(key) and type(node) is not ir.Method:
                assert type(node) is ir.Index or type(node) is ir.Store
                table.keys.setdefault(key, node.site.line)
                if type(node) is ir.Store:
                    note_value(table, node.value)
            else:
                table.is_passed_on = True
                is_changed = is_indexed and type(node) is not ir.Index or _changes(node)
                is_own = operand.module is user
                table.is_lent |= is_own
                table.must_stay |= is_changed or is_own and node not in loading


def _calls_on_loading(module: linked.Module) -> set[Node]:
    """Its top level's calls of the project's functions, which a run verifies."""
    return {
        node
        for node in own_nodes(top_level(module))
        if type(node) is ir.Call and type(node.callee) is not ir.Library
    }


def _kept_its_keys(table: _Table, record: Record) -> bool:
    """Whether a run made it, and stored in it only under the names that are known."""
    span = table.constructor.span
    contents = span and record.contents(span)
    return bool(
        contents and not contents.keys and contents.fields.keys() <= table.keys.keys()
    )


def _changes(node: Node) -> bool:
    return any(library_call(node, name) for name in ("setmetatable", "rawset"))


def _declare_fields(module: linked.Module, table: _Table) -> None:
    """Each starts as nil, and is assigned. Most are then declared with their value."""
    scope, line = module.chunk.main.scope, table.declaration.line
    for key, first_line in table.keys.items():
        module.fields[key] = new_local(scope, key, first_line)
        module.fields[key].variable.is_assigned = True
    statements: Body = [
        ir.Declare(line, it, building.nil()) for it in module.fields.values()
    ]
    constructor = table.constructor
    for position, key in enumerate(constructor.shape or ()):
        store = ir.Assign(line, module.fields[key], constructor.fields[position].value)
        statements += with_field_comments(constructor, position, [store])
    body = top_level(module)
    at = body.index(table.declaration)
    body[at : at + 1] = statements
    module.result = linked.ModuleValue(ANY, ir.STABLE, module)
