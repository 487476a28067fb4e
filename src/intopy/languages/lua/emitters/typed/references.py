"""Naming what another module defines, with the imports that this takes.

from .parcels import Parcel      a constant of a module that may be imported first
from . import settings           a module whose variable may change, or in a cycle
"""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.languages.lua.emitters.typed.context import Spelling
from intopy.languages.lua.emitters.typed.package import Definition
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir


def _may_import_first(emitter: Spelling, module: linked.Module) -> bool:
    ranks = emitter.package.ranks
    is_earlier = ranks[module] < ranks[emitter.module]
    return is_earlier and (module.is_pure or module in emitter.early_modules)


def _name_of(emitter: Spelling, module: linked.Module) -> str:
    package = emitter.package
    return package.relative(emitter.module, package.paths[module.file][0])


def reference(emitter: Spelling, definition: Definition) -> ast.expr:
    """For code that runs."""
    package = emitter.package
    name, home = package.names[definition], package.homes[definition]
    if home is emitter.module:
        return build.name(name)
    package.imported.add(home)
    may_change = isinstance(definition, ir.Local) and (
        definition.variable.is_assigned and not definition.is_definition
    )
    if _may_import_first(emitter, home) and not may_change:
        emitter.imported_modules.add(home)
        return emitter.imports.use(_name_of(emitter, home), name)
    if not package.paths[home.file][0]:
        # The package itself has no name to import it by.
        return _import_here(emitter, _name_of(emitter, home), name)
    return build.attribute(module_object(emitter, home), name)


def _type_variable(emitter: Spelling, letter: str) -> ast.expr:
    """A module's generic functions share those of one name."""
    text = ast.Constant(letter)
    name = emitter.constant(
        ("TypeVar", letter), letter, lambda: emitter.python("typing.TypeVar", text)
    )
    text.value = name.id
    return name


def annotation_name(emitter: Spelling, definition: Definition) -> ast.expr:
    package = emitter.package
    if (
        isinstance(definition, linked.Class)
        and definition in emitter.types.type_variables
    ):
        return _type_variable(emitter, definition.name)
    name, home = package.names[definition], package.homes[definition]
    if home is emitter.module or _may_import_first(emitter, home):
        return reference(emitter, definition)
    origin = _name_of(emitter, home), name
    code = emitter.imports.use(*origin)
    emitter.annotation_imports[code.id] = origin
    return code


def module_object(emitter: Spelling, module: linked.Module) -> ast.expr:
    parts = emitter.package.paths[module.file][0]
    if module is emitter.module or not parts:
        own = build.name("__name__")
        if module is not emitter.module:
            dots = ast.Constant(_name_of(emitter, module))
            return emitter.python(
                "importlib.import_module", dots, build.name("__package__")
            )
        return build.subscript(emitter.imports.use("sys", "modules"), own)
    folder = emitter.package.relative(emitter.module, parts[:-1])
    if _may_import_first(emitter, module):
        emitter.imported_modules.add(module)
        return emitter.imports.use(folder, parts[-1])
    return _import_here(emitter, folder, parts[-1])


def _import_here(emitter: Spelling, source: str, name: str) -> ast.Name:
    """`emit.idioms` drops the import if an earlier one has always run by then."""
    key = (emitter.frame.names, source), name
    if key not in emitter.shared_names:
        emitter.shared_names[key] = emitter.frame.names.fresh(name)
    alias = emitter.shared_names[key]
    module = source.lstrip(".")
    names = [ast.alias(name, alias if alias != name else None)]
    emitter.emit(ast.ImportFrom(module or None, names, len(source) - len(module)))
    return build.name(alias)


def run_module(emitter: Spelling, node: linked.Import) -> None:
    """A module with effects runs where Lua ran it. Its names are imported apart."""
    module = node.module
    if not module.is_pure and module not in emitter.early_modules:
        emitter.emit(running(emitter, module))


def running(emitter: Spelling, module: linked.Module) -> ast.stmt:
    name, package = ast.Constant(_name_of(emitter, module)), build.name("__package__")
    return ast.Expr(emitter.python("importlib.import_module", name, package))
