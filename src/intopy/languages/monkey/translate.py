"""Monkey's pipeline, from source to Python's tree."""

from __future__ import annotations

import ast
from pathlib import PurePath
from typing import Final

from intopy.emit import build
from intopy.emit.limits import fit_limits
from intopy.emit.translation import Options, Translation
from intopy.languages.monkey import nodes
from intopy.languages.monkey.codegen.context import Lowering
from intopy.languages.monkey.codegen.statements import lower_program
from intopy.languages.monkey.inference import Facts, Visibility, infer
from intopy.languages.monkey.lattice import UNKNOWN
from intopy.languages.monkey.macros import expand
from intopy.languages.monkey.parser import parse
from intopy.languages.monkey.scopes import Scopes, analyse_scopes
from intopy.runtime.monkey.program import INTERFACE
from intopy.syntax.source import Source

# The globals of a session's entry. No name in Monkey has a digit.
SESSION_NAMES: Final = "names_0"
SESSION_RESULT: Final = "result_0"


def translate(source: Source, options: Options) -> Translation:
    """Raises `SourceError`."""
    body = expand(parse(source), source, {})
    scopes = analyse_scopes(body, is_session=False)
    visibility = _visibility(scopes, options)
    facts = infer(body, scopes, visibility)
    lowering = Lowering(source, scopes, facts, options)
    if not options.is_direct:
        settings = {
            "interface": ast.Constant(INTERFACE),
            "source": ast.Constant(PurePath(source.name).name),
        }
        if visibility == "private" and _exposes_functions(scopes, facts):
            settings["importable"] = ast.Constant(False)
        lowering.emit(ast.Expr(build.call(lowering.runtime("start"), **settings)))
    elif options.extra == "bindings":
        lowering.emit(ast.Expr(build.call(lowering.runtime("imported"))))
    return _finish(lowering, body)


def translate_entry(
    source: Source, macros: dict[str, nodes.Function], options: Options
) -> Translation:
    """One of several sources that share their top-level names and their macros."""
    body = expand(parse(source), source, macros)
    scopes = analyse_scopes(body, is_session=True)
    lowering = Lowering(source, scopes, infer(body, scopes, "session"), options)
    lowering.session = SESSION_NAMES, SESSION_RESULT
    return _finish(lowering, body)


def _visibility(scopes: Scopes, options: Options) -> Visibility:
    if options.role == "main":
        return "private"
    # A script that prints nothing can only be meant for importing.
    can_print = any(name.name == "puts" for name in scopes.lookups)
    return "private" if options.role == "script" and can_print else "public"


def _exposes_functions(scopes: Scopes, facts: Facts) -> bool:
    """Whether an importer could reach a function typed only by this file's calls."""
    held = (facts.flow.at(("variable", e)) for e in scopes.main.variables.values())
    reached = facts.flow.within(origin for each in held for origin in each.origins)
    return any(each == UNKNOWN or isinstance(each, nodes.Function) for each in reached)


def _finish(lowering: Lowering, body: list[nodes.Statement]) -> Translation:
    lower_program(lowering, body)
    module = ast.Module([*lowering.imports.statements(), *lowering.out.statements], [])
    fit_limits(module, lowering.sites, lowering.is_type_checked)
    return Translation(module, lowering.sites)
