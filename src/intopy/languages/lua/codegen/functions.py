"""Function definitions and `return`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from intopy.emit import build
from intopy.emit.closures import factory
from intopy.emit.jumps import Destination, Loop, falls_through
from intopy.emit.names import Namespace
from intopy.emit.positions import EMPTY_SCOPE, FunctionInfo
from intopy.languages.lua.codegen import (
    assignments,
    blocks,
    calls,
    contracts,
    variables,
)
from intopy.languages.lua.codegen.context import BUILTINS, Frame, Lowering, Storage
from intopy.languages.lua.codegen.conventions import Convention, tail_call_of
from intopy.languages.lua.codegen.operands import (
    Many,
    Operand,
)
from intopy.languages.lua.scopes.variables import FunctionScope, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY_KIND, FUNCTION, Type


def closure(
    lowering: Lowering,
    function: nodes.Function,
    hint: str,
    docstring: ast.stmt | None = None,
) -> Operand:
    """Defines a function before the statement that uses it."""
    subject = lowering.subject.strip("_").lower()
    is_taken = not lowering.frame.names.is_free(hint)
    if (
        is_taken
        and subject not in ("", "self", "function")
        and subject not in hint.lower()
    ):
        hint = f"{subject}_{hint}"
    elif is_taken and hint in lowering.source_names:
        hint = f"{hint.rstrip('_')}_function"
    name = lowering.invent_temporary(hint)
    if docstring is None and lowering.remarks.is_kept:
        comments, docstring = lowering.remarks.above(function.start)
        lowering.out.statements += comments
    node = define(lowering, function, name, docstring)
    return Operand(node, Type(FUNCTION), FUNCTION, True, type(node) is ast.Name)


def define(
    lowering: Lowering,
    function: nodes.Function,
    name: str,
    docstring: ast.stmt | None,
    own: Variable | None = None,
) -> ast.expr:
    """Emits a `def`, and gives what makes the closure. `name` belongs to `own`."""
    lowering.out.statements += lowering.remarks.before(function.start)
    scope = lowering.scopes.functions[function]
    definition = definition_of(lowering, scope, name, docstring)
    lowering.frame.storages.setdefault(name, Storage(name, FUNCTION))
    fresh = lowering.conventions.captured_afresh(scope)
    if not fresh:
        lowering.out.statements.append(lowering.mark(definition, function.line))
        return build.name(name)
    captured: list[ast.arg] = []
    for variable in fresh:
        if variable is not own:
            storage = lowering.storage[variable]
            captured.append(
                ast.arg(storage.name, variables.annotation_of(lowering, storage))
            )
    maker, made = factory(
        lowering.frame.names.fresh(f"make_{name}"),
        definition,
        captured,
        lowering.annotation(FUNCTION),
        lambda statement: lowering.mark(statement, function.line),
    )
    lowering.out.statements.append(maker)
    return made


def enter(lowering: Lowering, scope: FunctionScope, convention: Convention) -> Frame:
    """Starts on a function; its caller restores the frame and the sites' function."""
    function = scope.function
    upvalues = scope.upvalues if scope.parent else [lowering.scopes.environment]
    storages = [lowering.storage[variable] for variable in upvalues]
    taken = [*BUILTINS, *(storage.name for storage in storages)]
    taken += [storage.view_name for storage in storages if storage.view_name]
    # The optimiser, and a module, have names that every function can see.
    authors = lowering.source_names
    if lowering.is_annotated and scope.parent is not None:
        authors = {variables.python_name(each) for each in scope.variables}
    names = Namespace(lowering.imports, taken, authors)
    frame = lowering.frame = Frame(scope, names, convention)
    info = FunctionInfo(
        function.line if scope.parent else 0,
        function.body.line if scope.parent else 0,
        len(function.parameters),
        function.is_vararg,
        tuple(
            (variable.name, contracts.of_upvalue(lowering, variable))
            for variable in upvalues
            if not variable.is_folded
        ),
        contracts.of_private_function(lowering, function),
    )
    lowering.sites.function = lowering.sites.add_function(info)
    lowering.sites.scope = EMPTY_SCOPE
    return frame


def definition_of(
    lowering: Lowering, scope: FunctionScope, name: str, docstring: ast.stmt | None
) -> ast.FunctionDef:
    function = scope.function
    outer = lowering.frame, lowering.sites.function, lowering.nesting, lowering.line
    subject, site_scope = lowering.subject, lowering.sites.scope
    frame = enter(lowering, scope, lowering.conventions.of(function))
    lowering.nesting, lowering.line = 0, max(function.line, 1)
    body, signature = lowering.out.capture(
        lambda: lowering.descent.visit(_body, lowering, function)
    )
    body[:0] = _outer_names(lowering, scope)
    if docstring is not None:
        body.insert(0, docstring)
    returns = _return_annotation(lowering, frame) if lowering.is_annotated else None
    lowering.frame, lowering.sites.function, lowering.nesting, lowering.line = outer
    lowering.subject, lowering.sites.scope = subject, site_scope
    definition = build.function(name, signature, build.suite(body), returns)
    if lowering.is_annotated:
        lowering.storages_of[definition] = frame.storages
    return definition


def _outer_names(lowering: Lowering, scope: FunctionScope) -> list[ast.stmt]:
    shared: dict[Callable[[list[str]], ast.stmt], list[str]] = {}
    assigned = scope.assigned_upvalues
    environment = lowering.scopes.environment
    if scope.parent is None and environment.is_assigned:
        assigned = [environment]
    for variable in assigned:
        storage = lowering.storage[variable]
        if not storage.is_cell:
            is_global = lowering.is_module_form and variable.owner.parent is None
            kind = ast.Global if is_global else ast.Nonlocal
            shared.setdefault(kind, []).append(storage.name)
    lowering.sites.functions[lowering.sites.function].assigns_globals = (
        ast.Global in shared
    )
    return [kind(names) for kind, names in shared.items()]


def _body(lowering: Lowering, function: nodes.Function) -> ast.arguments:
    frame = lowering.frame
    signature = _signature(lowering, function)
    tail_calls = map(tail_call_of, frame.scope.returns)
    if lowering.conventions.loops.isdisjoint(tail_calls):
        _statements(lowering, function)
        return signature
    with frame.jumps.inside(Loop()) as frame.restart:
        body, _ = lowering.out.capture(lambda: _statements(lowering, function))
    if type(body[-1]) is ast.Continue:
        body.pop()
    lowering.line = function.line
    lowering.emit(build.loop_forever(build.suite(body)))
    return signature


def _statements(lowering: Lowering, function: nodes.Function) -> None:
    frame = lowering.frame
    if lowering.is_annotated:
        for binding in function.parameters:
            variables.guard_once(lowering, lowering.scopes.declared[binding])
    body = lowering.out.statements
    blocks.lower_into_current(lowering, function.body)
    if not falls_through(body):
        return
    lowering.line = function.body.line
    shape, static = frame.convention.shape, frame.convention.static
    if shape == "nothing":
        if frame.restart is not None or not body:
            lowering.emit(ast.Return(None))
    elif lowering.facts.returns_of(function).fewest == 0:
        _return_values(lowering, [], None)
    elif not _ends_in_error(lowering, function.body) or static == ANY_KIND:
        # Inference has shown that this end is never reached, which mypy can't see.
        lowering.emit(build.unreachable())


def _ends_in_error(lowering: Lowering, block: nodes.Block) -> bool:
    match block.statements[-1:]:
        case [nodes.CallStatement(call=nodes.Call(callee=callee))]:
            return lowering.member_name(callee) == "error"
    return False


def _signature(lowering: Lowering, function: nodes.Function) -> ast.arguments:
    frame = lowering.frame
    required, has_surplus = 0, True
    if frame.convention.is_private:
        required, has_surplus = lowering.conventions.arguments_passed(function)
    positional: list[ast.arg] = []
    for position, binding in enumerate(function.parameters):
        static = lowering.conventions.parameter_static(function, position)
        storage, _ = variables.allocate(
            lowering, lowering.scopes.declared[binding], static
        )
        positional.append(ast.arg(storage.name, lowering.annotation(static)))
    if frame.scope.uses_vararg:
        frame.vararg = frame.names.fresh(
            "args" if frame.names.is_free("args") else "varargs"
        )
    elif has_surplus:
        is_free = all(
            variable.name != "_"
            for variable in (*frame.scope.variables, *frame.scope.upvalues)
        )
        frame.vararg = (
            frame.names.claim("_")[0] if is_free else frame.names.fresh("_extra")
        )
    rest = (
        ast.arg(frame.vararg, lowering.annotation(ANY_KIND)) if frame.vararg else None
    )
    defaults: list[ast.expr] = [ast.Constant(None)] * (len(positional) - required)
    return build.parameters(positional, defaults, rest)


def arguments_for(
    lowering: Lowering,
    function: nodes.Function,
    operands: list[Operand],
    rest: Many | None,
) -> list[ast.expr]:
    arguments = [
        lowering.coerce(
            operand, lowering.conventions.parameter_static(function, position)
        )
        for position, operand in enumerate(operands)
    ]
    return arguments if rest is None else [*arguments, calls.spread(lowering, rest)]


def _return_annotation(lowering: Lowering, frame: Frame) -> ast.expr:
    shape, static = frame.convention.shape, frame.convention.static
    if shape == "nothing":
        return ast.Constant(None)
    if shape == "single":
        return lowering.type_expression(static)
    if shape == "results":
        return lowering.runtime("Results")
    members = [lowering.type_expression(each) for each in frame.convention.statics]
    if frame.returns_values and not members:
        members = [lowering.runtime("Value"), ast.Constant(...)]
    return build.subscript(build.name("tuple"), build.tuple_of(members))


def lower_return(lowering: Lowering, statement: nodes.Return) -> None:
    frame = lowering.frame
    if frame.is_module:
        operands, rest = calls.value_list(lowering, statement.values)
        if statement.values:
            node = lowering.helper("finish", *calls.items(lowering, operands, rest))
            lowering.emit(ast.Expr(node))
        return
    call = None if frame.closings else tail_call_of(statement)
    conventions = lowering.conventions
    if type(call) is nodes.Call and call in conventions.loops and frame.restart:
        parameters = [
            lowering.scopes.declared[b] for b in frame.scope.function.parameters
        ]
        assignments.rebind(lowering, parameters, call.arguments)
        for jump in frame.jumps.to(Destination(frame.restart, "continue", "again")):
            lowering.emit(jump)
        return
    frame.jumps.leave_function()
    if call is None:
        _return_values(
            lowering,
            *calls.value_list(
                lowering,
                statement.values,
                hint="inner" if lowering.is_annotated else "result",
            ),
        )
        return
    use: calls.Use = "first" if frame.convention.shape == "single" else "all"
    many = calls.lower(
        lowering, call, "tail" if call in conventions.unbounded else use, True
    )
    if many.shape == "single":
        _return_values(lowering, [many.operand], None)
    else:
        _return_values(lowering, [], many)


def _return_values(
    lowering: Lowering, operands: list[Operand], rest: Many | None
) -> None:
    convention = lowering.frame.convention
    node: ast.expr | None
    if convention.shape == "nothing":
        for operand in (*operands, *([rest.operand] if rest else ())):
            lowering.emit(ast.Expr(operand.node))
        node = None
    elif convention.shape == "single":
        first = assignments.adjust(lowering, operands, rest, 1)[0]
        node = lowering.coerce(first, convention.static)
    elif convention.statics:
        pairs = zip(operands, convention.statics, strict=True)
        node = build.tuple_of(lowering.coerce(*pair) for pair in pairs)
    else:
        node = calls.as_results(lowering, operands, rest)
        lowering.frame.returns_values |= bool(operands) or rest is not None
        is_tuple = type(node) is ast.Tuple or (
            rest is not None and rest.shape == "tuple"
        )
        if convention.shape == "tuple" and not is_tuple:
            node = lowering.helper("spread", node)
    lowering.emit(ast.Return(node))
