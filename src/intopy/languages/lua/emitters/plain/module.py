"""A whole chunk, as a module that defines it and launches it.

def chunk(_ENV):
    def main(*args): ...
    return main
launch(chunk, ...)
"""

from __future__ import annotations

import ast
from pathlib import PurePath
from typing import Final

from intopy.emit import build
from intopy.emit.comments import blank_line, docstring
from intopy.emit.names import Namespace
from intopy.languages.lua.emitters.plain import functions, metering
from intopy.languages.lua.emitters.plain.context import (
    BUILTINS,
    THIS_MODULE,
    Emitter,
    Frame,
    Storage,
)
from intopy.languages.lua.types.lattice import FUNCTION, TABLE
from intopy.runtime.lua.loader.chunks import VERSION_KEY

INTERFACE: Final = 1


def store_environment(emitter: Emitter) -> None:
    environment = emitter.chunk.environment
    emitter.locals[environment.variable] = environment
    emitter.storage[environment.variable] = Storage("_ENV", TABLE, is_view=True)


def settings(emitter: Emitter) -> list[ast.keyword]:
    """What the runtime must know to start the chunk."""
    chunk = emitter.chunk
    known: dict[str, int | str]
    known = {"interface": INTERFACE, "source": PurePath(chunk.name).name}
    known |= {"program": True} if chunk.is_whole_program else {}
    known |= {"version": emitter.version.name} if emitter.version.dialect else {}
    return [ast.keyword(name, ast.Constant(value)) for name, value in known.items()]


def launching(emitter: Emitter) -> list[ast.stmt]:
    chunk = emitter.chunk
    store_environment(emitter)
    names = Namespace(emitter.imports, [*BUILTINS, "_ENV"], chunk.source_names)
    names.avoid_public_names()
    emitter.frame = Frame(chunk.main, names)
    opener, main = names.fresh("chunk"), names.fresh("main")
    body = [
        functions.definition_of(emitter, chunk.main, main),
        ast.Return(build.name(main)),
    ]
    signature = build.parameters([ast.arg("_ENV", emitter.annotation(TABLE))])
    definition = build.function(opener, signature, body, emitter.annotation(FUNCTION))
    launch = ast.Call(
        emitter.runtime("launch"), [build.name(opener)], settings(emitter)
    )
    meter = [] if emitter.limits is None else [metering.find_meter(emitter)]
    return [*meter, definition, ast.Expr(launch)]


def add_heading(emitter: Emitter, module: ast.Module) -> None:
    """Puts the docstring, the imports and the constants first."""
    imports, constants = emitter.imports, emitter.constants.values()
    imported = {name for name, (at, _) in imports.origins.items() if at != THIS_MODULE}
    heading = imports.statements(imported)
    if constants and emitter.version.dialect:
        heading.append(build.assign(VERSION_KEY, ast.Constant(emitter.version.name)))
    heading += [build.assign(name, value) for name, value in constants]
    if constants and emitter.chunk.is_module:
        heading.append(blank_line())
    if emitter.chunk.docstring and (text := docstring(emitter.chunk.docstring)):
        heading.insert(0, text)
    module.body[:0] = heading
