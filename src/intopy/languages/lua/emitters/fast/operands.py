"""The first step for an expression: finding the parts that can share a speculation.

What has effects is emitted in order. The rest becomes terms with an `Operation`, which
wait for `speculation`.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from intopy.emit import build
from intopy.emit.positions import end_speculation_before
from intopy.languages.lua.emitters.fast import speculation
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.terms import (
    MAX_OPERATIONS,
    Form,
    Operation,
    Term,
    beside_a_float,
    codes_of,
)
from intopy.languages.lua.emitters.plain import EXPRESSION_SPELLINGS
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import FLOAT


def term(emitter: Speculating, node: ir.Expression) -> Term:
    return emitter.settled(emitter.reduce(node))


def terms(emitter: Speculating, nodes: Iterable[ir.Expression]) -> list[Term]:
    return emitter.out.extend([], nodes, partial(term, emitter))


def atoms(
    emitter: Speculating,
    nodes: Iterable[ir.Expression],
    earlier: list[Term] | None = None,
) -> list[Term]:
    return emitter.out.extend(
        earlier or [], nodes, lambda node: emitter.atom(emitter.reduce(node))
    )


def in_place(emitter: Speculating, node: ir.Expression) -> Term:
    """The plain form of a node, around the fast form of its operands."""
    return Term(emitter.expressions[type(node)](emitter, node))


def spell(emitter: Speculating, node: ir.Expression, codes: list[ast.expr]) -> ast.expr:
    return EXPRESSION_SPELLINGS[type(node)](emitter, node, codes)


def operand(
    emitter: Speculating, node: ir.Expression, is_numeric: bool = False
) -> Term:
    return as_operand(emitter, emitter.reduce(node), is_numeric)


def as_operand(emitter: Speculating, found: Term, is_numeric: bool = False) -> Term:
    if found.form == "last" or (found.form == "fused" and not is_numeric):
        return emitter.settled(found)
    return found


def without_effects(
    emitter: Speculating,
    nodes: Iterable[ir.Expression],
    is_numeric: bool = False,
    earlier: list[Term] | None = None,
) -> list[Term]:
    """Terms that a speculation may evaluate twice."""
    found = _extended(emitter, earlier or [], nodes, is_numeric)
    _save_effects(emitter, found)
    return found


def for_native(
    emitter: Speculating, nodes: Iterable[ir.Expression], is_numeric: bool = True
) -> list[Term]:
    """Terms of which either none waits or none has effects."""
    found = _extended(emitter, [], nodes, is_numeric)
    if any(part.operation for part in found):
        _save_effects(emitter, found)
    return found


def _extended(
    emitter: Speculating,
    found: list[Term],
    nodes: Iterable[ir.Expression],
    is_numeric: bool,
) -> list[Term]:
    for node in nodes:
        if not found or type(node) is ir.Read or type(node) is ir.Constant:
            found.append(operand(emitter, node, is_numeric))
        else:
            reduce = partial(operand, emitter, node, is_numeric)
            found.append(emitter.out.after(found, reduce))
    return found


def _save_effects(emitter: Speculating, found: list[Term]) -> None:
    end = len(found)
    while end and found[end - 1].form != "done":
        end -= 1
    for position in range(end):
        if not found[position].is_stable:
            found[position] = emitter.save(found[position])


def waiting(code: ast.expr, operation: Operation, form: Form = "pure") -> Term:
    for part in operation.operands:
        if part.operation is not None:
            operation.size += part.operation.size
    is_full = operation.size >= MAX_OPERATIONS
    return Term(code, "last" if is_full else form, operation=operation)


def left_to_helper(
    emitter: Speculating, node: ir.Expression, parts: list[Term]
) -> Term:
    """For operands that Python's own operator would probably refuse."""
    parts = emitter.out.extend([], parts, emitter.settled)
    return Term(spell(emitter, node, codes_of(parts)))


def native(
    emitter: Speculating,
    rebuild: Callable[[list[ast.expr]], ast.expr],
    parts: Sequence[Term],
    expand: Callable[[bool], ast.expr] | None = None,
    *,
    is_test: bool = False,
    is_lazy: bool = False,
    must_wait: bool = False,
) -> Term:
    """One of Python's own operations, which has no effect but those of its parts."""
    code = rebuild(codes_of(parts))
    for part in parts:
        if part.form == "done":
            return Term(code)
        must_wait = must_wait or part.form != "safe"
    if not must_wait:
        return Term(code, "safe")
    expand = expand or partial(_expand_native, emitter, rebuild, parts)
    return waiting(
        code,
        Operation(parts, expand, rebuild=rebuild, is_test=is_test, is_lazy=is_lazy),
    )


def _expand_native(
    emitter: Speculating,
    rebuild: Callable[[list[ast.expr]], ast.expr],
    parts: Sequence[Term],
    is_last: bool,
) -> ast.expr:
    code = rebuild(speculation.expanded_codes(emitter, parts))
    return (
        end_speculation_before(code) if is_last and type(code) is ast.Compare else code
    )


def after_test(
    emitter: Speculating,
    rebuild: Callable[[ast.expr], ast.expr],
    test: Term,
    is_test: bool = False,
) -> Term:
    """An operation that can't fail, so its test may be last in a speculation."""

    def expand(is_last: bool) -> ast.expr:
        assert test.operation is not None
        return rebuild(test.operation.expand(is_last))

    return native(
        emitter, lambda codes: rebuild(*codes), [test], expand, is_test=is_test
    )


def bound(emitter: Speculating, value: Term) -> tuple[Term, Term]:
    """A term's first use, which evaluates it, and what its later uses are."""
    if value.is_atom:
        return value, value
    name = emitter.temporary()
    first = native(
        emitter, lambda codes: ast.NamedExpr(build.target(name), *codes), [value]
    )
    first.type, first.likely = value.type, value.likely
    if first.operation is not None:
        first.operation.target = name
    return first, Term(build.name(name), "safe", True, value.type, value.likely)


def operator(
    emitter: Speculating,
    node: ir.Arithmetic | ir.Order | ir.Equal,
    nodes: Sequence[ir.Expression],
    must_wait: bool = False,
) -> Term:
    """A node whose plain form is Python's own operator."""
    parts = for_native(emitter, nodes)

    def rebuild(codes: list[ast.expr]) -> ast.expr:
        if any(part.type.kinds == FLOAT for part in parts):
            codes = [*map(beside_a_float, codes)]
        return spell(emitter, node, codes)

    return native(emitter, rebuild, parts, is_test=node.is_unboxed, must_wait=must_wait)
