"""Branches, loops and returns, with as little nesting and as few names as they need."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.emit.jumps import without_loop
from intopy.languages.lua.emitters.plain import loops, statements, variables
from intopy.languages.lua.emitters.plain.context import Storage
from intopy.languages.lua.emitters.readable import statics, views
from intopy.languages.lua.emitters.readable.context import Annotating
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import falls_through
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.types.lattice import ANY_KIND, INTEGER, STRING


def branches(emitter: Annotating, statement: ir.If) -> None:
    """An `else` is needless after branches that all leave."""
    if any(falls_through(branch.body) for branch in statement.branches):
        statements.branches(emitter, statement)
    else:
        statements.emit_branches(emitter, statement)
        emitter.out.statements += emitter.block(statement.otherwise)


def block(emitter: Annotating, statement: ir.Block) -> None:
    loop, body = loops.body_of(emitter, statement.label, statement.body)
    if not (loop.before or loop.after) and (flat := without_loop(body)):
        emitter.out.statements += flat
    else:
        loops.run_once(emitter, loop, body)


def for_loop(emitter: Annotating, statement: ir.For) -> None:
    node, targets = statement.source, statement.targets
    given = _statics_in(node)
    source = _values_only(emitter, statement)
    if source is None:
        source = emitter.value(node)
    else:
        assert isinstance(targets[0], ir.Local)
        _share_name(emitter, targets[0], "_", ANY_KIND)
        targets, given = targets[1:], []
    prologue, names = emitter.out.capture(
        lambda: [
            _bind(emitter, target, given[position] if given[position:] else ANY_KIND)
            for position, target in enumerate(targets)
        ]
    )
    places = loops.padded(emitter, statement, [*map(build.target, names)])
    loops.finish_for(emitter, statement, places, source, prologue)


def _statics_in(source: ir.Expression) -> list[int]:
    """The static types of the first values of each iteration."""
    if type(source) is not ir.Walk:
        return [source.type.kinds]
    item = statics.static_for(source.form.item)
    key = INTEGER if source.form.container == "list" else STRING
    return [item] if source.gives == "values" else [key, item]


def _values_only(emitter: Annotating, statement: ir.For) -> ast.expr | None:
    """What `for _, v in ipairs(t)` iterates over, if that is the loop."""
    node = statement.source
    match statement.targets:
        case [ir.Local(variable=key), _] if _is_placeholder(key):
            pass
        case _:
            return None
    if type(node) is not ir.Entries or node.walks != "items":
        return None
    match node.argument:
        case ir.Spread():
            return None
        case ir.NewTable(
            fields=[ir.Field(value=ir.Spread(source=ir.Varargs() as rest))]
        ):
            call = emitter.helper(
                "each_argument", *emitter.values([node.function, rest])
            )
        case table:
            call = emitter.helper("each_value", *emitter.values([node.function, table]))
    return emitter.mark(call, node.site)


def _is_placeholder(variable: Variable) -> bool:
    return variable.name == "_" and not variable.reads and not variable.is_assigned


def _bind(emitter: Annotating, target: ir.Local | ir.Temporary, static: int) -> str:
    if isinstance(target, ir.Temporary):
        return emitter.name_temporary(target, static)
    if _is_placeholder(target.variable):
        for outer in emitter.frame.declared:
            storage = emitter.storage[outer]
            is_looped = outer.is_in_loop and outer.initializer is None
            if _is_placeholder(outer) and is_looped and storage.static == static:
                return _share_name(emitter, target, storage.name, static)
    name = variables.allocate(emitter, target, static).name
    views.guard_once(emitter, target)
    return name


def _share_name(emitter: Annotating, local: ir.Local, name: str, static: int) -> str:
    """For a variable that nothing uses."""
    storage = Storage(name, static, outer_scope=emitter.sites.scope)
    emitter.storage[local.variable] = storage
    emitter.frame.declared.append(local.variable)
    return name


def give_back(emitter: Annotating, statement: ir.Return) -> None:
    signature, node = emitter.frame.function.signature, statement.value

    def result(position: int, value: ir.Expression) -> ast.expr:
        static = statics.of_result(signature, position)
        return emitter.coerce(value, emitter.value(value), static)

    if signature.lists_results and type(node) is ir.Pack:
        code = build.tuple_of(result(*pair) for pair in enumerate(node.items))
        emitter.emit(ast.Return(code))
    elif signature.packing == "single" and node is not None:
        emitter.emit(ast.Return(result(0, node)))
    else:
        emitter.emit(ast.Return(None if node is None else emitter.value(node)))


def finish(emitter: Annotating, statement: ir.Finish) -> None:
    emitter.emit(ast.Expr(emitter.helper("finish", *emitter.values(statement.values))))


def unreachable(emitter: Annotating, statement: ir.Unreachable) -> None:
    """mypy can see that `error` never returns, but only in a function with a type."""
    signature = emitter.frame.function.signature
    is_typed = (
        signature.packing == "single" and statics.of_result(signature, 0) != ANY_KIND
    )
    if not (statement.follows_error and is_typed):
        statements.unreachable(emitter, statement)
