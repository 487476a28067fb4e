"""A whole module: its start, its constants, its code and its exports to Python."""

from __future__ import annotations

import ast
from collections.abc import Collection, Mapping
from pathlib import PurePath

from intopy.emit import build
from intopy.emit.limits import fit_limits
from intopy.emit.translation import Translation
from intopy.languages.scheme import nodes
from intopy.languages.scheme.codegen import statements, strings
from intopy.languages.scheme.codegen.context import DISCARD, Lowering, wanted_name
from intopy.languages.scheme.names import python_name
from intopy.runtime.scheme.program import INTERFACE


def lower_module(
    lowering: Lowering,
    root: nodes.Block,
    exports: Mapping[str, nodes.Variable],
    reassigned: Collection[str] = (),
) -> Translation:
    module = lowering.module
    module.source_names.update(
        wanted_name(variable)
        for node in nodes.walk(root)
        for variable in nodes.bound_by(node)
    )
    module.source_names.update(map(python_name, exports))
    public = {name: module.names.claim(python_name(name))[0] for name in exports}
    for variable in exports.values():
        if not variable.python_name:
            variable.python_name = module.names.fresh(
                f"_{wanted_name(variable).lstrip('_')}"
            )
    if lowering.is_optimised and not exports and lowering.injected is None:
        lowering.are_strings_constant = not any(
            type(node) is nodes.Builtin and node.primitive.name in strings.MUTATORS
            for node in nodes.walk(root)
        )
    # The program's own names come before those of its libraries.
    own = [i for i in root.items if i.span and i.span.source is lowering.source]
    statements.name_definitions(lowering, own + root.items)
    for node in nodes.walk(root):
        if (
            type(node) is nodes.Reference or type(node) is nodes.Assign
        ) and node.variable.is_open:
            lowering.name(node.variable)
    for item in root.items:
        statements.lower(lowering, item, DISCARD)
    for name, variable in exports.items():
        if name in reassigned:
            continue
        converted = lowering.helper(
            "interop", "to_python", build.name(variable.python_name)
        )
        if variable.function is not None:
            converted = lowering.helper(
                "interop", "exported", build.name(variable.python_name)
            )
        lowering.emit(build.assign(public[name], converted))
    if reassigned:
        held = {public[n]: v.python_name for n, v in exports.items() if n in reassigned}
        pairs = (
            ast.Tuple([*map(ast.Constant, each)], build.LOAD) for each in held.items()
        )
        lowering.emit(
            build.assign("__getattr__", lowering.helper("interop", "variables", *pairs))
        )
    body = [
        *lowering.constants,
        *lowering.current.declarations,
        *lowering.out.statements,
        *lowering.comments.remaining(),
    ]
    return _finished(lowering, body)


def _finished(lowering: Lowering, body: list[ast.stmt]) -> Translation:
    opening: list[ast.stmt] = []
    if not lowering.is_direct and lowering.injected is None:
        opening.append(ast.ImportFrom("__future__", [ast.alias("annotations")], 0))
        start = build.call(
            lowering.runtime("program", "start"),
            interface=ast.Constant(INTERFACE),
            source=ast.Constant(PurePath(lowering.source.name).name),
        )
        body.insert(0, ast.Expr(start))
    used = {n.id for each in body for n in ast.walk(each) if type(n) is ast.Name}
    imports = lowering.module.imports.statements(used)
    imports.sort(key=lambda each: getattr(each, "module", "").startswith("intopy"))
    module = ast.Module([*opening, *imports, *body], [])
    fit_limits(module, lowering.sites, not lowering.is_direct)
    return Translation(module, lowering.sites)
