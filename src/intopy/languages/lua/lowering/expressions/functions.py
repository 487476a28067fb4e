"""Functions. Each is defined by a statement, before the one that makes its closure."""

from __future__ import annotations

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import A_FUNCTION
from intopy.languages.lua.lowering.context import Frame, Lowering
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import BOOLEAN


def closure(
    lowering: Lowering, source: nodes.Function, hint: str, docstring: str | None = None
) -> ir.Closure:
    name = lowering.temporary(hint, A_FUNCTION)
    if docstring is None and lowering.comments.is_kept:
        comments, docstring = lowering.comments.above(source.start)
        lowering.out.statements += comments
    function = define(lowering, source, name, docstring)
    return ir.Closure(A_FUNCTION, ir.PURE if function.captured else ir.STABLE, function)


def define(
    lowering: Lowering,
    source: nodes.Function,
    name: ir.Local | ir.Temporary,
    docstring: str | None,
) -> ir.Function:
    lowering.out.statements += lowering.comments.before(source.start)
    outer = lowering.frame, lowering.nesting, lowering.line, lowering.subject
    function = lower(lowering, source, docstring)
    lowering.frame, lowering.nesting, lowering.line, lowering.subject = outer
    lowering.emit(ir.Define(lowering.line, function, name, lowering.subject))
    return function


def lower(
    lowering: Lowering,
    source: nodes.Function,
    docstring: str | None,
    module_body: nodes.Block | None = None,
) -> ir.Function:
    """Leaves the lowering in the function's frame."""
    scope = lowering.scopes.functions[source]
    signature = lowering.conventions.signature_of(source)
    frame = lowering.frame = Frame(scope, signature, module_body is not None)
    lowering.nesting, lowering.line = 0, max(source.line, 1)
    parameters = [
        lowering.declare(lowering.scopes.declared[binding])
        for binding in source.parameters
    ]
    for parameter, proven in zip(parameters, signature.parameters, strict=True):
        parameter.is_unboxed = proven.is_only(BOOLEAN)
    if signature.restarts:
        frame.restart = ir.Label()
        frame.labels.append(frame.restart)
    body, _ = lowering.out.capture(
        lambda: lowering.descent.into(
            lowering.function_body, module_body or source.body
        )
    )
    return ir.Function(
        scope,
        signature,
        parameters,
        body,
        lowering.conventions.captured_afresh(scope),
        docstring,
        source in lowering.usage.deep,
        frame.restart,
    )
