"""Function definitions, and the factories that give closures their fresh variables."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial
from typing import Final

from intopy.emit import build
from intopy.emit.closures import factory
from intopy.emit.comments import docstring
from intopy.emit.jumps import Loop, falls_through
from intopy.emit.names import Namespace
from intopy.languages.lua.emitters.plain.context import Frame
from intopy.languages.lua.emitters.typed import type_names
from intopy.languages.lua.emitters.typed.context import Scope, Spelling, Typed
from intopy.languages.lua.emitters.typed.package import BUILTINS
from intopy.languages.lua.emitters.typed.statements import generators, variables
from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import DYNAMIC, Type, Values
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import (
    Body,
    assigned_by,
    bodies,
    operands,
    subexpressions,
)
from intopy.languages.lua.types.lattice import FUNCTION, NIL

_LONGEST_LAMBDA: Final = 16


def locals_in(body: Body) -> Iterator[ir.Local]:
    """Those that it uses, itself or in its functions."""
    pending = [*body]
    for statement in pending:
        for inner in bodies(statement):
            pending += inner
        yield from (it for it in assigned_by(statement) if isinstance(it, ir.Local))
        for part in subexpressions(operands(statement)):
            if type(part) is ir.Read:
                yield part.local


def enter(emitter: Spelling, function: ir.Function, body: Body, scope: Scope) -> None:
    """Starts on a function. Its caller restores the frame and the scope."""
    used = {local.variable for local in locals_in(body)}
    taken = {emitter.storage[it].name for it in used if it in emitter.storage}
    taken |= BUILTINS | emitter.type_names | {"_"}
    own = {variable.name for variable in function.scope.variables}
    emitter.frame = Frame(function, Namespace(emitter.imports, taken, own))
    emitter.scope = scope


def closure(emitter: Spelling, node: ir.Closure) -> Typed:
    return Typed(emitter.closures[node.function], emitter.types[node], False)


def _as_lambda(emitter: Spelling, function: ir.Function) -> ast.Lambda | None:
    """For a short function whose place gives mypy its type."""
    signature = emitter.types.signature_of(function)
    match function.body:
        case [ir.Return(value=ir.Expression() as value)] if (
            function in emitter.types.passed
            and not (signature.is_dynamic or signature.is_escaped or signature.rest)
            and not (function.captured or function.docstring or function.restart)
            and len(signature.results) == 1
            and emitter.types.control.channel_of(signature) is None
            and not signature.has_dynamic_results
            and len(subexpressions([value])) <= _LONGEST_LAMBDA
        ):
            pass
        case _:
            return None
    count = len(emitter.parameter_types)
    definition = definition_of(emitter, function, "", Scope({}))
    match definition.body:
        case [ast.Return(ast.expr() as code)] if not any(
            type(each) is ast.NamedExpr for each in ast.walk(code)
        ):
            names = [ast.arg(each.arg, None) for each in definition.args.args]
            return ast.Lambda(build.parameters(names), code)
    del emitter.parameter_types[count:]
    return None


def define(emitter: Spelling, node: ir.Define) -> None:
    if node.function in emitter.types.sort_keys:
        return
    function, owner, names = node.function, node.name, emitter.frame.names
    if isinstance(owner, ir.Temporary) and (short := _as_lambda(emitter, function)):
        emitter.closures[function] = short
        return
    if isinstance(owner, ir.Local):
        name = emitter.storage[owner.variable].name
        if function.captured:
            emitter.made_afresh.add(owner)
    else:
        is_taken = not (names.is_free(owner.hint) or owner.hint.endswith("callback"))
        name = names.fresh(
            f"{owner.hint.rstrip('_')}_function" if is_taken else owner.hint
        )
    definition = definition_of(emitter, function, name, Scope({}))
    mark = partial(emitter.sites.mark, line=function.scope.function.line)
    if not function.captured:
        emitter.out.statements.append(mark(definition))
        emitter.closures[function] = build.name(name)
        return
    own = owner.variable if isinstance(owner, ir.Local) else None
    used = {local.variable: local for local in locals_in(function.body)}
    parameters = [
        ast.arg(
            emitter.storage[each].name, variables.annotation_of(emitter, used[each])
        )
        for each in function.captured
        if each is not own and each in used and each in emitter.storage
    ]
    signature = emitter.types.signature_of(function)
    if not (signature.is_escaped or signature.is_dynamic or own in used):
        # A default keeps this iteration's value.
        definition.args.kwonlyargs = parameters
        definition.args.kw_defaults = [build.name(each.arg) for each in parameters]
        emitter.out.statements.append(mark(definition))
        emitter.closures[function] = build.name(name)
        return
    made = Type(FUNCTION, function=signature)
    result = type_names.annotation(emitter, made)
    maker, emitter.closures[function] = factory(
        names.fresh(f"make_{name}"), definition, parameters, result, mark
    )
    # It takes all that differs between iterations, so one definition serves them all.
    frame = emitter.frame
    loops = (
        it for label, it in frame.loops.items() if label is not frame.function.restart
    )
    outermost = next(loops, None)
    (outermost.before if outermost else emitter.out.statements).append(maker)
    if own is not None:
        emitter.emit(build.assign(name, emitter.closures[function]))


def definition_of(
    emitter: Spelling,
    function: ir.Function,
    name: str,
    scope: Scope,
    has_receiver: bool = False,
) -> ast.FunctionDef:
    outer = emitter.frame, emitter.scope, emitter.line
    signature = emitter.types.signature_of(function)
    scope.name = name
    enter(emitter, function, function.body, scope)
    emitter.line = function.scope.function.line
    parameters = parameters_of(emitter, signature, function, has_receiver)
    if signature.is_method and _has_moved_names(signature):
        # mypy would take a keyword argument to mean different things.
        parameters.posonlyargs, parameters.args = parameters.args, []
    results = Values((), 0) if scope.is_initialiser else signature.returns
    # A class's members hide Python's names only outside its methods' bodies.
    hidden, emitter.hidden = emitter.hidden, emitter.own & BUILTINS
    body, _ = emitter.out.capture(partial(_body, emitter, function, results))
    emitter.hidden = hidden
    generators.finish(emitter, function, body)
    body[:0] = outer_names(emitter)
    if function.docstring is not None and (text := docstring(function.docstring)):
        body.insert(0, text)
    emitter.frame, emitter.scope, emitter.line = outer
    returns = type_names.returned_by(emitter, signature, results)
    fewest = emitter.types.fewest_results.get(function, len(results.items))
    if signature.is_escaped and signature.is_padded and fewest < len(results.items):
        # By this, the border drops the Nones that Lua's caller would not get.
        note = ast.Constant(f"{fewest} or more results")
        annotated = emitter.imports.use("typing", "Annotated")
        returns = build.subscript(annotated, build.tuple_of([returns, note]))
    return build.function(name, parameters, build.suite(body), returns)


def _has_moved_names(signature: Signature) -> bool:
    places = {
        (local.variable.name, position)
        for function in signature.functions
        for position, local in enumerate(function.parameters)
    }
    return len(places) > len({name for name, _ in places})


def parameters_of(
    emitter: Spelling, signature: Signature, function: ir.Function, has_receiver: bool
) -> ast.arguments:
    """Those of the signature, which may be more than the function names."""
    names, listed = emitter.frame.names, function.parameters
    count = len(listed if signature.is_dynamic else signature.parameters)
    fewest = has_receiver if signature.is_dynamic else signature.fewest_arguments
    positional: list[ast.arg] = []
    defaults: list[ast.expr] = []
    for position in range(count):
        if position < len(listed):
            variables.claim(emitter, listed[position], has_receiver and not position)
            name = emitter.storage[listed[position].variable].name
        else:
            others = (
                it.parameters[position : position + 1] for it in signature.functions
            )
            hint = next((it[0].variable.name.strip("_") for it in others if it), "")
            name = names.fresh(f"_{hint}" if hint else f"_unused{position}")
        if has_receiver and not position:
            positional.append(ast.arg(name, None))
            continue
        declared = type_names.seen_by_mypy(signature.parameters[position].declared.type)
        positional.append(ast.arg(name, type_names.annotation(emitter, declared)))
        emitter.parameter_types.append(declared)
        constant = (
            emitter.types.defaults.get(listed[position])
            if position < len(listed)
            else None
        )
        if (
            constant is not None
            and not declared.may_be(NIL)
            and len(signature.functions) == 1
        ):
            defaults.append(emitter.given(constant, declared))
        elif (fewest is None or position >= fewest) and declared.may_be(NIL):
            defaults.append(ast.Constant(None))
        else:
            defaults = []
    rest = signature.rest.type if signature.rest else DYNAMIC
    if function.scope.uses_vararg:
        name = emitter.frame.vararg = names.fresh("args")
    elif signature.is_dynamic or signature.rest:
        name = "_"
        emitter.frames_with_surplus.add(function)
    else:
        return build.parameters(positional, defaults)
    return build.parameters(
        positional, defaults, ast.arg(name, type_names.annotation(emitter, rest))
    )


def _body(emitter: Spelling, function: ir.Function, results: Values) -> None:
    frame = emitter.frame
    if function.restart is not None:
        with frame.jumps.inside(Loop()) as frame.loops[function.restart]:
            body = emitter.block(function.body)
        if falls_through(body):
            body += _ending(emitter, function, results, body) or [ast.Return(None)]
        elif type(body[-1]) is ast.Continue:
            body.pop()
        emitter.line = function.scope.function.line
        return emitter.emit(build.loop_forever(build.suite(body)))
    emitter.emit_all(function.body)
    body = emitter.out.statements
    last = build.last_statement(body)
    if type(last) is ast.Return and last.value is None:
        body.remove(last)
    elif falls_through(body):
        body += _ending(emitter, function, results, body)
    return None


def _ending(
    emitter: Spelling, function: ir.Function, results: Values, body: list[ast.stmt]
) -> list[ast.stmt]:
    """For a function whose end mypy thinks may be reached."""
    if results.length == 0 or build.last_statement(body) in emitter.exits:
        return []
    if function not in emitter.types.falling_off:
        return [build.unreachable()]
    if results.rest is not None:
        return [ast.Return(build.tuple_of(()))]
    nils: list[ast.expr] = [ast.Constant(None) for _ in results.items]
    return [ast.Return(nils[0] if len(nils) == 1 else build.tuple_of(nils))]


def outer_names(emitter: Spelling) -> list[ast.stmt]:
    """The `global` and `nonlocal` statements."""
    shared: dict[type[ast.Global | ast.Nonlocal], list[str]] = {}
    for local in emitter.scope.assigned:
        owner = emitter.owners.get(local) or emitter.module_frame
        kind = ast.Global if owner is emitter.module_frame else ast.Nonlocal
        shared.setdefault(kind, []).append(emitter.storage[local.variable].name)
    return [kind(names) for kind, names in shared.items()]
