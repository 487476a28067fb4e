"""A whole module: its imports, its definitions, and a script's `main`.

Python's globals are slow, so all that follows a script's last definition is a function.
"""

from __future__ import annotations

import ast
from collections.abc import Container
from functools import partial
from typing import Final

from intopy.emit import build
from intopy.emit.comments import blank_line, docstring
from intopy.emit.idioms import use_idioms
from intopy.emit.idioms.aliases import define_alias, name_function_types
from intopy.emit.idioms.annotations import must_postpone
from intopy.emit.names import Namespace
from intopy.emit.unused_names import clean_up_unused
from intopy.languages.lua.emitters.plain.context import Frame, Storage
from intopy.languages.lua.emitters.typed import exports, references
from intopy.languages.lua.emitters.typed.context import CONVERSIONS, Scope, Spelling
from intopy.languages.lua.emitters.typed.facts import facts_of
from intopy.languages.lua.emitters.typed.package import BUILTINS
from intopy.languages.lua.emitters.typed.statements import classes, functions, variables
from intopy.languages.lua.inferred.structures import Shape, Signature
from intopy.languages.lua.inferred.types import Type
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body, statements_in

_RUNTIME: Final = "intopy.runtime.lua"
# How deeply Lua lets its functions call each other.
_LUA_DEPTH: Final = 200_000


def emit_module(emitter: Spelling) -> ast.Module:
    chunk, package = emitter.chunk, emitter.package
    names = Namespace(
        emitter.imports, {*BUILTINS, *emitter.own, "_ENV", "_"}, chunk.source_names
    )
    emitter.frame = emitter.module_frame = Frame(chunk.main, names)
    emitter.scope = Scope({})
    emitter.storage[chunk.environment.variable] = Storage("_ENV")
    _take_heading(emitter)
    head, tail = _split(emitter, chunk.main.body)
    _name_variables(emitter, head)
    _find_early_import(emitter, head + tail)
    emitter.emit_all(head)
    main = _main(emitter, tail) if tail else None
    shapes = [
        classes.define_shape(emitter, each)
        for each, home in package.homes.items()
        if home is emitter.module and isinstance(each, Shape)
    ]
    shapes += [
        classes.define_protocol(emitter, each)
        for each, home in package.homes.items()
        if home is emitter.module and isinstance(each, Signature)
    ]
    body = [*shapes, *emitter.out.statements]
    if main is not None:
        body += (main, _start(emitter, main.name))
    return _assemble(emitter, body)


def _take_heading(emitter: Spelling) -> None:
    """A script's first comment would otherwise end up below classes, or in `main`."""
    chunk = emitter.chunk
    match chunk.main.body:
        case [
            ir.Comment(text=str(text)),
            ir.Declare(value=ir.Expression()) | linked.Import(),
            *_,
        ] if (
            emitter.module.is_script and not chunk.docstring
        ):
            chunk.docstring = text.strip()
            del chunk.main.body[0]


def _split(emitter: Spelling, body: Body) -> tuple[Body, Body]:
    if not emitter.module.is_script:
        return body, []
    end = 0
    # A function may use a variable that is declared after it.
    used: set[ir.Local] = set()
    for position, statement in enumerate(body):
        is_definition = type(statement) is ir.Define and isinstance(
            statement.name, ir.Local
        )
        is_shared = type(statement) is ir.Declare and (
            statement.local in emitter.package.names or statement.local in used
        )
        if is_definition or is_shared or type(statement) is linked.DefineClass:
            end = position + 1
        used.update(functions.locals_in([statement]))
        if any(type(each) is ir.Return for each in statements_in([statement])):
            break
    # A trailing comment stays with its statement.
    while (
        end < len(body) and type(last := body[end]) is ir.Comment and last.is_trailing
    ):
        end += 1
    return body[:end], body[end:]


def _name_variables(emitter: Spelling, body: Body) -> None:
    """A function may use a variable of the top level that is declared after it."""
    package = emitter.package
    for each, name in package.names.items():
        if isinstance(each, ir.Local) and package.homes[each] is emitter.module:
            emitter.storage[each.variable], emitter.owners[each] = Storage(name), None
    for statement in body:
        declared = [statement.local] if type(statement) is ir.Declare else []
        if type(statement) is ir.Unpack and statement.is_declaration:
            declared = [it for it in statement.targets if isinstance(it, ir.Local)]
        for local in declared:
            if local.variable.captured_by and local not in emitter.owners:
                variables.claim(emitter, local)
                emitter.owners[local] = None


def _find_early_import(emitter: Spelling, body: Body) -> None:
    """A module with effects may be imported first, if nothing comes before it."""
    for statement in body:
        if type(statement) is linked.Import and not statement.module.is_pure:
            emitter.early_modules.add(statement.module)
        if emitter.early_modules or not isinstance(
            statement, (linked.Import, ir.Comment)
        ):
            return


def _main(emitter: Spelling, body: Body) -> ast.FunctionDef:
    name = emitter.frame.names.fresh("main")
    functions.enter(emitter, emitter.chunk.main, body, Scope({}))
    while type(body[0]) is ir.Comment and body[0].text is None and len(body) > 1:
        body = body[1:]
    statements, _ = emitter.out.capture(partial(emitter.emit_all, body))
    if type(last := build.last_statement(statements)) is ast.Return:
        statements.remove(last)
    statements[:0] = functions.outer_names(emitter)
    emitter.frame = emitter.module_frame
    return build.function(
        name, build.parameters([]), build.suite(statements), ast.Constant(None)
    )


def is_dynamic(emitter: Spelling) -> bool:
    """Whether the module's code needs a state of Lua's."""
    imported = emitter.imports.origins.values()
    return (
        emitter.uses_globals
        or any(it.startswith(_RUNTIME) or name in CONVERSIONS for it, name in imported)
        # Otherwise it would pass for Python's own code, whose values are converted.
        or any(map(_is_luas, emitter.code_types.values()))
    )


def _is_luas(value: Type) -> bool:
    shape = value.shape
    return value.is_dynamic or shape is not None and shape.form == "table"


def _start(emitter: Spelling, name: str) -> ast.If:
    if is_dynamic(emitter) or emitter.package.has_dynamic_code:
        run = emitter.imports.use(f"{_RUNTIME}.ported_package", "run_main")
        script = ast.Constant(emitter.module.file)
        return build.if_main(ast.Expr(build.call(run, build.name(name), script)))
    start = build.if_main(ast.Expr(build.call(build.name(name))))
    if emitter.types.is_recursive:
        deeper = emitter.python("sys.setrecursionlimit", ast.Constant(_LUA_DEPTH))
        start.body.insert(0, ast.Expr(deeper))
    return start


def _imports(emitter: Spelling, names: Container[str]) -> list[ast.stmt]:
    found: list[ast.ImportFrom] = []
    whole: list[ast.stmt] = []
    for each in emitter.imports.statements(names):
        assert type(each) is ast.ImportFrom and each.module is not None
        if not each.module:
            whole += (ast.Import([alias]) for alias in each.names)
            continue
        name = each.module.lstrip(".")
        found.append(
            ast.ImportFrom(name or None, each.names, len(each.module) - len(name))
        )
    return [*whole, *sorted(found, key=lambda each: (-each.level, each.module or ""))]


def _imported_aliases(emitter: Spelling) -> set[str]:
    """An alias that mentions itself is a string, which `|` would not take."""
    names = emitter.package.names.items()
    aliases = {
        name for it, name in names if isinstance(it, Shape) and it.form != "record"
    }
    return {
        own for own, (_, name) in emitter.imports.origins.items() if name in aliases
    }


def _assemble(emitter: Spelling, body: list[ast.stmt]) -> ast.Module:
    whole, imports = ast.Module(body, []), emitter.imports
    emitter.checks.apply(whole, emitter.exits)
    use_idioms(whole, facts_of(emitter))
    heading = exports.of_module(emitter)
    if emitter.module.is_script and emitter.module in emitter.package.imported:
        heading.append(ast.Expr(emitter.support("share_script")))
    if is_dynamic(emitter):
        opening = emitter.support("open_module")
        heading.append(
            build.assign("_ENV", opening) if emitter.uses_globals else ast.Expr(opening)
        )
    heading += exports.reserved_globals(emitter)
    heading += [build.assign(name, value) for name, value in emitter.constants.values()]
    late = emitter.annotation_imports
    constants = {name for name, _ in emitter.constants.values()}
    taken = {*emitter.chunk.source_names, *emitter.own, *imports.origins}
    undefined = emitter.type_names | late.keys() | _imported_aliases(emitter)
    for name, code in name_function_types(whole, taken, constants).items():
        heading.append(define_alias(name, code, undefined))
        emitter.quoted.append(code)
    if late:
        guard = ast.If(
            imports.use("typing", "TYPE_CHECKING"), _imports(emitter, late), []
        )
        heading.insert(0, guard)
    for module in emitter.early_modules - emitter.imported_modules:
        heading.append(references.running(emitter, module))
    # It keeps the imports of names that stand only in strings.
    marker = ast.Expr(build.tuple_of(emitter.quoted))
    imported = _imports(emitter, imports.origins.keys() - constants - late.keys())
    body[:0] = [*imported, *heading, blank_line(), marker]
    aliases = emitter.type_names - {it.name for it in body if type(it) is ast.ClassDef}
    if must_postpone(whole, aliases | late.keys() | _imported_aliases(emitter)):
        body.insert(0, ast.ImportFrom("__future__", [ast.alias("annotations")], 0))
    clean_up_unused(whole, BUILTINS | emitter.own | late.keys())
    whole.body.remove(marker)
    if emitter.chunk.docstring and (text := docstring(emitter.chunk.docstring)):
        whole.body.insert(0, text)
    return whole
