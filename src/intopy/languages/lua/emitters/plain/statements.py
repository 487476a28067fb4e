"""The statements that are neither loops, assignments nor definitions."""

from __future__ import annotations

import ast

from intopy.emit import build, comments
from intopy.languages.lua.emitters.plain.context import Emitter
from intopy.languages.lua.ir import nodes as ir


def comment(emitter: Emitter, statement: ir.Comment) -> None:
    out = emitter.out.statements
    if statement.text is None:
        out.append(comments.blank_line())
    elif statement.is_trailing and out and _is_simple(out[-1]):
        out.append(comments.trailing_comment(statement.text))
    else:
        out += comments.comment(statement.text)


def _is_simple(code: ast.stmt) -> bool:
    return not hasattr(code, "body") and not comments.is_comment(code)


def evaluate(emitter: Emitter, statement: ir.Evaluate, codes: list[ast.expr]) -> None:
    emitter.emit(ast.Expr(*codes))


def branches(emitter: Emitter, statement: ir.If) -> None:
    otherwise = emit_branches(emitter, statement)
    if body := emitter.block(statement.otherwise):
        otherwise += build.suite(body)


def emit_branches(emitter: Emitter, statement: ir.If) -> list[ast.stmt]:
    """Emits all but the `else`, and gives the list that is to hold it."""
    chain = emitter.out.statements
    for branch in statement.branches:
        emitter.line = branch.line
        test = emitter.value(branch.test)
        code = ast.If(test, build.suite(emitter.block(branch.body)), [])
        chain.append(emitter.sites.mark(code, branch.line))
        chain = code.orelse
    return chain


def close(emitter: Emitter, statement: ir.Close, codes: list[ast.expr]) -> None:
    guard = emitter.helper("closing", *codes, ast.Constant(statement.name))
    item = ast.withitem(emitter.mark(guard, statement.site), None)
    emitter.emit(ast.With([item], build.suite(emitter.block(statement.body))))


def give_back(emitter: Emitter, statement: ir.Return, codes: list[ast.expr]) -> None:
    emitter.emit(ast.Return(codes[0] if codes else None))


def unreachable(emitter: Emitter, statement: ir.Unreachable) -> None:
    emitter.emit(build.unreachable())
