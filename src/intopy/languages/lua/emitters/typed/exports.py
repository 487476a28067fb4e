"""What the border must be told of a module or a class that dynamic code can reach.

__all__ = ["from_", "parse"]          the keys of a module's table
__lua_names__ = {"parse2": "parse"}   names that it can't turn back into keys by rule
__lua_new__ = ".new"                  how Lua code makes an instance
__lua_call__ = "load"                 the function that calling the class or module runs
__lua_on_class__ = "reset"            methods whose `self` may be the class
__lua_base_is_metatable__ = True      what `getmetatable` gives for the class
__lua_omits__ = "extend"              members that only Lua has, which raise if read
__lua_stubs__ = "area"                methods that only subclasses have in Lua
__lua_has_text__ = True               `tostring` of the class itself must raise
__lua_patched__ = True                an instance's own function may replace a method
"""

from __future__ import annotations

import ast
import re
import textwrap

from intopy.emit import build
from intopy.emit.comments import blank_line
from intopy.languages.lua.emitters.typed.context import Spelling
from intopy.languages.lua.emitters.typed.package import attribute_name
from intopy.languages.lua.inferred.types import Type
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir


def _is_reached(emitter: Spelling) -> bool:
    return emitter.module.is_open or emitter.module in emitter.types.escaped_modules


def global_needs_annotation(emitter: Spelling, holder: object, declared: Type) -> bool:
    module = emitter.module
    is_result = type(module.result) is ir.Read and module.result.local is holder
    return (
        _is_reached(emitter)
        and _value_hides_type(declared)
        and (is_result or holder in module.fields.values())
    )


def member_needs_annotation(
    emitter: Spelling, cls: linked.Class, declared: Type
) -> bool:
    return _is_escaped(emitter, cls) and _value_hides_type(declared)


def _is_escaped(emitter: Spelling, cls: linked.Class) -> bool:
    layouts = emitter.types.layouts
    return any(layouts[each].is_escaped for each in layouts[cls].family)


def _value_hides_type(declared: Type) -> bool:
    """A `Value`'s string looks like text, and a list doesn't say what it may hold."""
    shape = declared.shape
    return declared.is_dynamic or bool(shape and shape.form not in ("record", "table"))


def of_module(emitter: Spelling) -> list[ast.stmt]:
    module = emitter.module
    is_listed = _is_reached(emitter) and type(module.result) is linked.ModuleValue
    marks = _keys(emitter) if is_listed else []
    if module.called_field is not None:
        # Even if no code of the project has its table, Lua from outside may.
        local = module.fields.get(module.called_field)
        name = ast.Constant(emitter.package.names[local] if local else "")
        marks.append(build.assign("__lua_call__", name))
    return [*marks, blank_line()] if marks else []


def _keys(emitter: Spelling) -> list[ast.stmt]:
    module, names = emitter.module, emitter.package.names
    keys = {names[local]: key for key, local in module.fields.items()}
    exported = emitter.package.program.exported_classes(module)
    keys |= {names[cls]: cls.name for cls in exported}
    listed: list[ast.expr] = [ast.Constant(it) for it in sorted(keys, key=_place)]
    return [build.assign("__all__", ast.List(listed, build.LOAD)), *_renamed(keys)]


def reserved_globals(emitter: Spelling) -> list[ast.stmt]:
    """For the module's variables that were globals, if dynamic code may seek them."""
    names = " ".join(sorted(emitter.module.globals))
    if not (names and emitter.package.program.reserves_globals):
        return []
    lines = map(ast.Constant, textwrap.wrap(names, 80, break_long_words=False))
    return [ast.Expr(emitter.support("reserve_globals", *lines))]


def of_class(emitter: Spelling, cls: linked.Class) -> list[ast.stmt]:
    """A subclass inherits a constructor that takes the class."""
    inherited = {it for base in cls.ancestry[1:] for it in base.constructors}
    forms = [it for it in cls.constructors if it[0] != ":" or it not in inherited]
    forms += ["()"] if cls.is_callable and "()" not in cls.constructors else []
    if not (_is_escaped(emitter, cls) or emitter.package.program.has_outside_lua):
        return []
    marks: dict[str, str | bool] = {
        "__lua_new__": " ".join(forms),
        "__lua_on_class__": " ".join(cls.class_receivers),
        "__lua_call__": cls.called_method or "",
        "__lua_omits__": " ".join(cls.omitted),
        "__lua_stubs__": " ".join(emitter.types.layouts[cls].abstract),
        "__lua_has_text__": cls.has_text,
        "__lua_patched__": emitter.types.layouts[cls].is_patched,
        "__lua_base_is_metatable__": cls.has_base_as_metatable,
    }
    return [build.assign(name, ast.Constant(it)) for name, it in marks.items() if it]


def _place(name: str) -> tuple[int, list[str]]:
    """Linters want constants, then classes, then the rest, with numbers in order."""
    stem = name.lstrip("_")
    rank = 0 if len(stem) > 1 and stem.isupper() else 1 if stem[:1].isupper() else 2
    parts = re.split(r"(\d+)", name)
    return rank, [it.zfill(20) if it.isdigit() else it for it in parts]


def _renamed(keys: dict[str, str]) -> list[ast.stmt]:
    odd = {
        name: key
        for name, key in keys.items()
        if name != attribute_name(key) or name[:2] == "__" == name[-2:]
    }
    pairs = ast.Dict([*map(ast.Constant, odd)], [*map(ast.Constant, odd.values())])
    return [build.assign("__lua_names__", pairs)] if odd else []
