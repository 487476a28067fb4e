"""Function definitions, and the factories that give closures their fresh variables."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from intopy.emit import build
from intopy.emit.closures import factory
from intopy.emit.comments import docstring
from intopy.emit.jumps import Loop
from intopy.emit.names import Namespace
from intopy.emit.positions import EMPTY_SCOPE, FunctionInfo
from intopy.languages.lua.emitters.plain import contracts, metering, variables
from intopy.languages.lua.emitters.plain.context import (
    BUILTINS,
    Emitter,
    Frame,
    Storage,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import ANY_KIND, FUNCTION, TABLE


def closure(emitter: Emitter, node: ir.Closure) -> ast.expr:
    return emitter.closures[node.function]


def define(emitter: Emitter, statement: ir.Define) -> None:
    function, owner = statement.function, statement.name
    if isinstance(owner, ir.Local):
        name, own = emitter.storage[owner.variable].name, owner.variable
    else:
        name, own = (
            emitter.frame.names.fresh(_hint(emitter, statement, owner.hint)),
            None,
        )
        emitter.temporaries[owner] = name
    definition = definition_of(emitter, function, name)
    emitter.frame.storages.setdefault(name, Storage(name, FUNCTION))
    mark: Callable[[ast.stmt], ast.stmt]
    mark = partial(emitter.sites.mark, line=function.scope.function.line)
    if not function.captured:
        emitter.out.statements.append(mark(definition))
        emitter.closures[function] = build.name(name)
        return
    storages = [emitter.storage[each] for each in function.captured if each is not own]
    maker, emitter.closures[function] = factory(
        emitter.frame.names.fresh(f"make_{name}"),
        definition,
        [ast.arg(each.name, emitter.annotation_of(each)) for each in storages],
        emitter.annotation(FUNCTION),
        mark,
    )
    emitter.out.statements.append(maker)
    if own is not None:
        emitter.emit(build.assign(name, emitter.closures[function]))


def _hint(emitter: Emitter, statement: ir.Define, hint: str) -> str:
    """Tells an anonymous function from others that would have the same name."""
    if emitter.frame.names.is_free(hint):
        return hint
    subject = statement.subject.strip("_").lower()
    if subject not in ("", "self", "function") and subject not in hint.lower():
        return f"{subject}_{hint}"
    return (
        f"{hint.rstrip('_')}_function" if hint in emitter.chunk.source_names else hint
    )


def enter(emitter: Emitter, function: ir.Function) -> Frame:
    """Starts on a function. Its caller restores the frame and the sites' function."""
    scope, source = function.scope, function.scope.function
    upvalues = scope.upvalues if scope.parent else [emitter.chunk.environment.variable]
    storages = [emitter.storage[variable] for variable in upvalues]
    environment = emitter.chunk.environment.variable
    if emitter.has_own_environments:
        upvalues = [variable for variable in upvalues if variable is not environment]
    taken = [*BUILTINS, *(storage.name for storage in storages)]
    taken += [storage.view_name for storage in storages if storage.view_name]
    taken += ["_ENV"] * emitter.version.has_function_environments
    names = Namespace(emitter.imports, taken, emitter.own_names(scope))
    frame = emitter.frame = Frame(function, names)
    info = FunctionInfo(
        source.line if scope.parent else 0,
        source.body.line if scope.parent else 0,
        len(source.parameters),
        source.is_vararg,
        tuple(
            (variable.name, contracts.of_upvalue(emitter, variable))
            for variable in upvalues
            if not variable.is_folded
        ),
        contracts.of_private_function(emitter, function.signature),
    )
    emitter.sites.function = emitter.sites.add_function(info)
    emitter.sites.scope = EMPTY_SCOPE
    return frame


def definition_of(
    emitter: Emitter, function: ir.Function, name: str
) -> ast.FunctionDef:
    sites = emitter.sites
    outer = emitter.frame, emitter.line, sites.function, sites.scope
    enter(emitter, function)
    emitter.line = max(function.scope.function.line, 1)
    parameters = _parameters(emitter, function)
    body, _ = emitter.out.capture(
        partial(emitter.descent.visit, _body, emitter, function)
    )
    body[:0] = _outer_names(emitter, function)
    if function.docstring is not None and (text := docstring(function.docstring)):
        body.insert(0, text)
    definition = build.function(name, parameters, build.suite(body))
    emitter.finish_definition(definition)
    emitter.frame, emitter.line, sites.function, sites.scope = outer
    return definition


def _parameters(emitter: Emitter, function: ir.Function) -> ast.arguments:
    frame, signature, scope = emitter.frame, function.signature, function.scope
    positional: list[ast.arg] = []
    for position, local in enumerate(function.parameters):
        static = emitter.parameter_static(signature, position)
        name = variables.allocate(emitter, local, static).name
        positional.append(ast.arg(name, emitter.annotation(static)))
    names = frame.names
    if scope.uses_vararg:
        frame.vararg = names.fresh("args" if names.is_free("args") else "varargs")
    elif signature.takes_surplus:
        is_free = all(each.name != "_" for each in (*scope.variables, *scope.upvalues))
        frame.vararg = names.claim("_")[0] if is_free else names.fresh("_extra")
    rest = ast.arg(frame.vararg, emitter.annotation(ANY_KIND)) if frame.vararg else None
    optional = len(positional) - signature.required
    parameters = build.parameters(positional, [ast.Constant(None)] * optional, rest)
    if emitter.has_own_environments:
        parameters.kwonlyargs = [ast.arg("_ENV", emitter.annotation(TABLE))]
        parameters.kw_defaults = [build.name("_ENV")]
    return parameters


def _body(emitter: Emitter, function: ir.Function) -> None:
    metering.pay_for_frame(emitter, function)
    if function.restart is None:
        return emitter.function_body(function)
    frame = emitter.frame
    with frame.jumps.inside(Loop()) as frame.loops[function.restart]:
        body, _ = emitter.out.capture(partial(emitter.function_body, function))
    if type(body[-1]) is ast.Continue:
        body.pop()
    emitter.line = function.scope.function.line
    return emitter.emit(build.loop_forever(build.suite(body)))


def _outer_names(emitter: Emitter, function: ir.Function) -> list[ast.stmt]:
    """The `global` and `nonlocal` statements."""
    assigned = function.scope.assigned_upvalues
    environment = emitter.chunk.environment.variable
    if function.scope.parent is None and environment.is_assigned:
        assigned = [environment]
    shared: dict[Callable[[list[str]], ast.stmt], list[str]] = {}
    for variable in assigned:
        storage = emitter.storage[variable]
        if not storage.is_cell:
            is_global = emitter.chunk.is_module and variable.owner.parent is None
            kind = ast.Global if is_global else ast.Nonlocal
            shared.setdefault(kind, []).append(storage.name)
    sites = emitter.sites
    sites.functions[sites.function].assigns_globals = ast.Global in shared
    return [kind(names) for kind, names in shared.items()]
