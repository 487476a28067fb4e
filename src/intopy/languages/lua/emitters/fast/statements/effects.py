"""Statements that only evaluate something, or return it. Failures stay plain."""

from __future__ import annotations

import ast
from typing import Final

from intopy.languages.lua.emitters.fast import speculation
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.expressions import call_sites, calls
from intopy.languages.lua.emitters.fast.statements import appending
from intopy.languages.lua.ir import nodes as ir

# Deeper code may be cut into functions, where a `try` would spoil the tail call.
_MAX_BLOCKS_AROUND_A_TAIL_CALL: Final = 12


def evaluate(emitter: Speculating, statement: ir.Evaluate) -> None:
    site = call_sites.call_in(emitter, statement.value)
    if site is None:
        code = emitter.value(statement.value)
    elif site.name == "error":
        code = emitter.plainly(statement.value)
    else:
        site.use = "nothing"
        if site.is_pair_for("table.insert"):
            return appending.insert(emitter, site)
        code = emitter.settled(calls.reduce(emitter, site)).code
    if not isinstance(code, (ast.Name, ast.Constant)):
        emitter.emit(ast.Expr(code))
    return None


def give_back(emitter: Speculating, statement: ir.Return) -> None:
    match statement.value:
        case None:
            emitter.emit(ast.Return(None))
        case ir.Pack(items=[ir.Constant(value=None), _]) as failure:
            emitter.emit(ast.Return(emitter.plainly(failure)))
        case ir.Call() as call:
            site = call_sites.site_of(emitter, call)
            is_deep = emitter.scope.blocks > _MAX_BLOCKS_AROUND_A_TAIL_CALL
            if is_deep or site.name == "error":
                emitter.emit(ast.Return(emitter.plainly(call)))
            else:
                calls.give_back(emitter, site)
        case value:
            speculation.deliver(emitter, emitter.reduce(value), ast.Return)
