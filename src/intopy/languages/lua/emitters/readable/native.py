"""The classes of records, and constructors with their comments.

class Node(Record):                  Node(value=1)
    value: int
    left: Node | None = None
"""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.emit.comments import attach_to_parts
from intopy.languages.lua.emitters.plain import native as plain
from intopy.languages.lua.emitters.readable.context import Annotating
from intopy.languages.lua.emitters.readable.statics import static_for
from intopy.languages.lua.ir import native
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import ANY_KIND


def new(emitter: Annotating, node: native.New) -> ast.expr:
    form, codes = node.form, emitter.values(node.values)
    made: ast.Call | ast.List | ast.Dict
    if form.container == "record":
        parts = zip(node.values, codes, node.names, strict=True)
        codes = [
            emitter.held_as(it, code, form.attributes[at]) for it, code, at in parts
        ]
        made = _record(emitter, node, dict(zip(node.names, codes, strict=True)))
    else:
        made = plain.container(emitter, node, codes)
        codes = made.elts if isinstance(made, ast.List) else made.values
    if node.comments:
        attach_to_parts(made, codes, node.comments)
    return made


def _record(
    emitter: Annotating, node: native.New, given: dict[str, ast.expr]
) -> ast.Call:
    """Keywords take half as long again, so they are for code that runs once."""
    cls, first = build.name(node.form.name), [*node.form.attributes][: len(given)]
    may_reorder = node.effect != ir.EFFECTFUL and not node.comments
    is_in_order = given.keys() == {*first} if may_reorder else node.names == first
    if is_in_order and emitter.may_run_often():
        return build.call(cls, *(given[name] for name in first))
    return ast.Call(cls, [], [*map(ast.keyword, given, given.values())])


def may_be_narrowed(node: ir.Expression) -> bool:
    """Whether mypy may take it for the type last assigned, whatever has run since."""
    if type(node) is native.Attribute and node.name in node.form.assigned:
        return static_for(node.form.attributes[node.name]) == ANY_KIND
    if type(node) is native.Item and node.is_present:
        return type(node.key) is ir.Constant and static_for(node.form.item) == ANY_KIND
    return False


def define_classes(emitter: Annotating) -> list[ast.stmt]:
    """Inner records tend to be found later, and so come first."""
    classes: list[ast.stmt] = []
    for form in reversed(emitter.chunk.forms.values()):
        if form.container == "record":
            body: list[ast.stmt] = [
                ast.AnnAssign(
                    build.target(name),
                    emitter.annotation(static_for(proven)),
                    ast.Constant(None) if name in form.optional else None,
                    1,
                )
                for name, proven in form.attributes.items()
            ]
            base = emitter.imports.use(plain.NATIVE, "Record")
            classes.append(build.class_definition(form.name, base, body))
    return classes
