"""Making a module of a chunk's statements."""

from __future__ import annotations

import ast
from functools import partial

from intopy.emit.limits import fit_limits
from intopy.emit.outlined_types import ScopeNode
from intopy.emit.unused_names import clean_up_unused
from intopy.languages.lua.codegen import records, variables
from intopy.languages.lua.codegen.context import BUILTINS, Lowering
from intopy.languages.lua.codegen.standard import CURRENT


def assemble(lowering: Lowering, body: list[ast.stmt]) -> ast.Module:
    module = ast.Module(body, [])
    is_text = lowering.remarks.is_kept
    type_of = partial(_type_of, lowering) if lowering.is_annotated else None
    fit_limits(module, lowering.sites, is_text, type_of)
    module.body[:0] = records.heading(lowering)
    if lowering.is_annotated:
        lowering.narrowing.apply(module)
        used = clean_up_unused(module, lowering.imports.public | BUILTINS)
        origins = lowering.imports.origins.values()
        if "_ENV" not in used and all(source != CURRENT for source, _ in origins):
            _drop_environment(module)
    if lowering.docstring is not None:
        module.body.insert(0, lowering.docstring)
    return module


def _type_of(lowering: Lowering, scope: ScopeNode, name: str) -> ast.expr:
    storage = lowering.storages_of.get(scope, lowering.frame.storages).get(name)
    annotation = storage and variables.annotation_of(lowering, storage)
    return annotation or lowering.runtime("Value")


def _drop_environment(module: ast.Module) -> None:
    for position, statement in enumerate(module.body):
        match statement:
            case ast.Assign([ast.Name("_ENV")], start):
                module.body[position] = ast.copy_location(ast.Expr(start), statement)
                return
