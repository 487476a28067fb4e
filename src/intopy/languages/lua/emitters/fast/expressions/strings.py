"""Concatenation."""

from __future__ import annotations

import ast
from functools import partial
from typing import Final

from intopy.emit import build
from intopy.emit.conditions import all_of, when
from intopy.languages.lua.emitters.fast import operands
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.terms import Term, codes_of
from intopy.languages.lua.emitters.plain import strings as plain
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import FLOAT, INTEGER, STRING, TABLE

_MAX_PARTS: Final = 12


def concat(emitter: Speculating, node: ir.Concat) -> Term:
    if node.strategy == "metered":
        return operands.in_place(emitter, node)
    if node.strategy == "native":
        parts = operands.for_native(emitter, node.parts)
        return operands.native(emitter, partial(plain.join, emitter, node.parts), parts)
    parts = operands.atoms(emitter, node.parts)
    slow, text = plain.concat(emitter, node, codes_of(parts)), _text_of(emitter, parts)
    return Term(slow if text is None else when(*text, slow))


def _text_of(
    emitter: Speculating, parts: list[Term]
) -> tuple[list[ast.expr], ast.expr] | None:
    """Tests that atoms are strings or integers, and the text that they then make."""
    kinds = [part.predicted for part in parts]
    if len(parts) > _MAX_PARTS or FLOAT in kinds or TABLE in kinds:
        return None
    tests: list[ast.expr] = []
    for part in parts:
        if part.predicted == STRING:
            tests += emitter.guards(STRING, part)
        elif not part.type.is_only(STRING | INTEGER):
            found, classes = emitter.class_of(part.code), emitter.support(
                "CONCAT_TYPES"
            )
            tests.append(build.compare(found, ast.In(), classes))
    first, *rest = codes = codes_of(parts)
    if kinds in ([STRING], [STRING, STRING]):
        return tests, ast.BinOp(first, ast.Add(), rest[0]) if rest else first
    return tests, plain.template(
        [x if plain.suits_a_template(x) else emitter.save(Term(x)).code for x in codes]
    )


def extend(emitter: Speculating, statement: ir.Assign, name: str) -> bool:
    """If it is `s = s .. x`, emits `s += x`, which CPython does without copying."""
    match statement.value:
        case ir.Concat(parts=[ir.Read(local=statement.local) as start, *_]) as node:
            pass
        case _:
            return False
    if node.strategy == "general":
        _extend_any(emitter, node, name)
    elif node.strategy == "native" and start.type.kinds == STRING:
        head, *codes = emitter.values(node.parts)
        rest = node.parts[1:]
        if len(rest) > 1:
            ending = plain.join(emitter, rest, codes)
        else:
            ending = plain.as_text(emitter, rest[0], codes[0])
        emitter.emit(build.update(name, ast.BinOp(head, ast.Add(), ending)))
    else:
        return False
    return True


def _extend_any(emitter: Speculating, node: ir.Concat, name: str) -> None:
    head, *rest = parts = operands.atoms(emitter, node.parts)
    statement: ast.stmt
    if head.variable is None:
        statement = build.assign(name, plain.concat(emitter, node, codes_of(parts)))
    else:
        ending = emitter.mark(emitter.helper("suffix", *codes_of(parts)), node.site)
        statement = ast.AugAssign(build.target(name), ast.Add(), ending)
    if text := _text_of(emitter, rest):
        fast = build.update(name, ast.BinOp(head.code, ast.Add(), text[1]))
        test = all_of([*emitter.guards(STRING, head), *text[0]])
        statement = ast.If(test, [fast], [statement])
    emitter.emit(statement)
