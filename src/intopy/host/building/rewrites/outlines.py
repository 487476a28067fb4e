"""What mypyc drops of a module's headings: annotations, defaults and names of fields.

The border between typed and dynamic code needs them. `runtime/lua/ported/compiled.py`
reads an outline, and gives its format.
"""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from typing import Final

from intopy.host.building.dynamic_parts import (
    Definition,
    definitions,
    from_intopy,
    is_open,
    words_in,
)
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import (
    add_to_top,
    replace_statements,
    statements,
)

# These take the name of a method as a string.
_METHOD_CALLS: Final = ("invoke", "method")


def keep_outlines(package: Package) -> None:
    for module in package.compiled:
        if module.is_helper:
            continue
        source = ast.parse(module.text)
        entries = [
            f"{key_of(each)} {each.function.lineno} {_front(each)}"
            for each in _with_implied(source)
        ]
        outline = "\n".join([" ".join(sorted(_field_names(module))), *entries])
        names = {"__lua_outline__": outline, "__annotations__": _annotations(source)}
        add_to_top(module, f"globals().update({names!r})")
        _describe_classes(module.tree, source)


def docstrings(package: Package) -> dict[tuple[str, str], str]:
    """By the module and the qualified name of each compiled function that has one."""
    return {
        (module.name, each.qualified_name): text
        for module in package.compiled
        for each in definitions(ast.parse(module.text))
        if (text := ast.get_docstring(each.function, clean=False))
    }


def key_of(definition: Definition) -> str:
    line = f":{definition.function.lineno}" if definition.is_nested else ""
    return definition.qualified_name + line


def _field_names(module: Module) -> set[str]:
    if not is_open(module):
        return set()
    nodes = [*ast.walk(module.tree)]
    names = {it.attr for it in nodes if isinstance(it, ast.Attribute)}
    if any(name in _METHOD_CALLS for _, name in from_intopy(module).values()):
        texts = (it.value for it in nodes if isinstance(it, ast.Constant))
        names |= {it for it in texts if type(it) is str and it.isidentifier()}
    return {name for name in names if name.isascii()}


def _annotations(owner: ast.Module | ast.ClassDef) -> dict[str, str]:
    return {name: ast.unparse(it.annotation) for name, it in _declarations(owner)}


def _declarations(owner: ast.Module | ast.ClassDef) -> list[tuple[str, ast.AnnAssign]]:
    return [
        (it.target.id, it)
        for it in owner.body
        if isinstance(it, ast.AnnAssign) and isinstance(it.target, ast.Name)
    ]


def _describe_classes(tree: ast.Module, source: ast.Module) -> None:
    """Sets their annotations and docstrings, and marks that mypyc takes for fields."""
    written = {it.name: it for it in source.body if isinstance(it, ast.ClassDef)}

    def described(cls: ast.stmt) -> list[ast.stmt] | None:
        if not (isinstance(cls, ast.ClassDef) and cls.name in written):
            return None
        original = written[cls.name]
        values = {"__annotations__": repr(_annotations(original))}
        if (docstring := ast.get_docstring(original, clean=False)) is not None:
            values["__doc__"] = repr(docstring)
        values |= dict(filter(None, map(_mark, original.body)))
        cls.body = [it for it in cls.body if not _mark(it)] or [ast.Pass()]
        calls = (f"setattr({cls.name}, {name!r}, {it})" for name, it in values.items())
        return [cls, *statements("\n".join(calls))]

    replace_statements(tree, described)


def _mark(statement: ast.stmt) -> tuple[str, str] | None:
    match statement:
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
            ast.Name(name), _, ast.expr() as value
        ) if (name.startswith("__lua_") and name != "__lua_replaced__"):
            return name, ast.unparse(value)
    return None


def _with_implied(source: ast.Module) -> Iterator[Definition]:
    """Its definitions, other names for its methods, and dataclasses' initialisers."""
    yield from definitions(source)
    for cls in (it for it in source.body if isinstance(it, ast.ClassDef)):
        methods = {it.name: it for it in cls.body if isinstance(it, ast.FunctionDef)}
        for statement in cls.body:
            match statement:
                case ast.Assign([ast.Name(alias)], ast.Name(name)) if name in methods:
                    yield Definition(methods[name], f"{cls.name}.{alias}", cls)
        is_dataclass = any("dataclass" in words_in(it) for it in cls.decorator_list)
        if is_dataclass and not cls.bases and "__init__" not in methods:
            yield Definition(_initialiser(cls), f"{cls.name}.__init__", cls)


def _initialiser(cls: ast.ClassDef) -> ast.FunctionDef:
    [function] = statements("def __init__(self) -> None: ...")
    assert isinstance(function, ast.FunctionDef)
    ast.copy_location(function, cls)
    for name, field in _declarations(cls):
        is_left_out = field.value and "init=False" in ast.unparse(field.value)
        if not is_left_out and "ClassVar" not in words_in(field.annotation):
            function.args.args.append(ast.arg(name, field.annotation))
            if field.value or function.args.defaults:
                function.args.defaults.append(field.value or ast.Constant(...))
    return function


def _front(definition: Definition) -> str:
    function = definition.function
    heading = copy.deepcopy(function.args)
    for parameter in ast.walk(heading):
        if isinstance(parameter, ast.arg) and parameter.annotation:
            parameter.annotation = ast.Constant(ast.unparse(parameter.annotation))
    call = _arguments(heading, function, definition.is_nested)
    result = f" -> {ast.unparse(function.returns)!r}" if function.returns else ""
    docstring = ast.get_docstring(function, clean=False)
    start = "" if docstring is None else f"{docstring!r}; "
    return (
        f"def {function.name}({ast.unparse(heading)}){result}: "
        f"{start}return compiled_({call})"
    )


def _arguments(
    heading: ast.arguments, function: ast.FunctionDef, is_nested: bool
) -> str:
    """A default that can't be worked out again becomes `...`, and is not passed."""
    is_exact = True
    for defaults in (heading.defaults, heading.kw_defaults):
        for at, default in enumerate(defaults):
            if default and not _is_lasting(default, is_nested):
                defaults[at], is_exact = ast.Constant(...), False
    listed = [it.arg for it in heading.posonlyargs + heading.args]
    named = [it.arg for it in heading.kwonlyargs]
    if not (is_exact or heading.vararg or heading.posonlyargs):
        required = len(listed) - len(heading.defaults)
        listed, named = listed[:required], listed[required:] + named
    if (rest := heading.vararg) and any(
        rest.arg in words_in(it) for it in function.body
    ):
        listed.append(f"*{rest.arg}")
    if is_exact:
        listed += (f"{name}={name}" for name in named)
    else:
        listed += (f"**({{}} if {it} is ... else {{{it!r}: {it}}})" for it in named)
    return ", ".join(listed + ([f"**{heading.kwarg.arg}"] if heading.kwarg else []))


def _is_lasting(default: ast.expr, is_nested: bool) -> bool:
    mutable = ast.Call, ast.List, ast.Dict, ast.Set, ast.Lambda
    return not any(
        isinstance(it, mutable) or (is_nested and isinstance(it, ast.Name))
        for it in ast.walk(default)
    )
