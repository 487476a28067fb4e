"""Lowers Lua's syntax tree to the IR. Lua's rules of evaluation stand here, once."""

from __future__ import annotations

from intopy.emit.translation import Options
from intopy.languages.lua.analysis.facts import Facts
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.lowering import expressions, module_form, statements
from intopy.languages.lua.lowering.context import Lowering
from intopy.languages.lua.lowering.expressions import calls, functions
from intopy.languages.lua.lowering.statements import blocks
from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.scopes.variables import Scopes
from intopy.languages.lua.syntax import nodes
from intopy.syntax.source import Source


class _Lowering(Lowering):
    expression = expressions.lower
    call = calls.lower
    statement = statements.lower
    function_body = statements.function_body
    block = blocks.lower


def lower(
    chunk: nodes.Chunk,
    source: Source,
    scopes: Scopes,
    facts: Facts,
    primitives: Primitives,
    options: Options,
) -> ir.Chunk:
    lowering = _Lowering(source, chunk, scopes, facts, primitives, options)
    environment = lowering.declare(scopes.environment)
    environment.is_view = True
    first = next(iter(chunk.main.body.statements), None)
    docstring = lowering.comments.opening(
        chunk.main.body.end if first is None else first.start,
        first is not None and statements.defines_a_function(first),
    )
    lowering.comments.open_block()
    body = module_form.body_of(lowering, chunk.main) if lowering.is_readable else None
    main = functions.lower(lowering, chunk.main, None, body)
    # It points back at the lowering, whose tree would then wait for the collector.
    del lowering.out
    return ir.Chunk(
        source.name,
        primitives,
        main,
        environment,
        {binding.name for binding in scopes.declared} | {"_ENV"},
        body is not None,
        facts.is_whole_program,
        facts.shifts_bits,
        docstring,
    )
