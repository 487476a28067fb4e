"""The ways to a method that ports use and mypyc lacks."""

from __future__ import annotations

import ast
import copy
from typing import Final

from mypy import nodes

from intopy.host.building.inference import Types
from intopy.host.building.package import Package
from intopy.host.building.rewrites.classes.families import Class, Family
from intopy.host.building.rewrites.editing import (
    ANY,
    add_to_top,
    any_type,
    call,
    parameters,
    statements,
)

_BINDING: Final = f"""
def _intopy_method(function: {ANY!r}) -> {ANY!r}:
    return lambda *values, **named: function(*values, **named)
"""


def copy_aliases(each: Class) -> None:
    """`b = a` or `__hash__ = object.__hash__` becomes a method of its own."""
    module, cls, _ = each
    methods = {}
    for at, statement in enumerate(cls.body):
        match statement:
            case ast.FunctionDef(name):
                methods[name] = statement
            case ast.Assign([ast.Name(alias)], ast.Name(name)) if name in methods:
                cls.body[at] = methods[alias] = twin = copy.deepcopy(methods[name])
                twin.name = alias
                if cls in module.tree.body and not alias.startswith("__"):
                    # Compiled calls go to the copy, and all else sees one function.
                    text = f"setattr({cls.name}, {alias!r}, vars({cls.name})[{name!r}])"
                    after = module.tree.body.index(cls) + 1
                    module.tree.body[after:after] = statements(text)
            case ast.Assign([ast.Name("__hash__")], ast.Attribute() as function):
                text = (
                    f"def __hash__(self) -> int: return {ast.unparse(function)}(self)"
                )
                cls.body[at : at + 1] = statements(text)


def bind_functions(types: Types, each: Class) -> None:
    """A compiled function that is stored in a class would not get `self`."""
    for statement in each.node.body:
        if isinstance(statement, ast.Assign) and isinstance(
            types.definition(statement.value), nodes.FuncDef
        ):
            any_type(each.module)
            add_to_top(each.module, _BINDING)
            statement.value = call("_intopy_method", statement.value)


def keep_abstract(package: Package, each: Class) -> None:
    """mypyc makes a class without calling `ABCMeta`, and drops `abstractmethod`."""
    module, cls, info = each
    if info.has_base("abc.ABC"):
        names = [name for name, _ in info.abstract_attributes if name in info.names]
        at = module.tree.body.index(cls) + 1
        text = f"{package.loader}.make_abstract({cls.name}, {names!r})"
        module.tree.body[at:at] = statements(text)


def define_stubs(family: Family, is_native: bool) -> None:
    """Methods under `if TYPE_CHECKING` only tell mypy what subclasses have.

    They get a place among the compiled methods, and are then taken out of the class.
    """
    stubs: dict[tuple[nodes.TypeInfo, str], ast.FunctionDef] = {}
    for module, cls, info in family.classes:
        for block in filter(_is_for_mypy, list(cls.body)):
            assert isinstance(block, ast.If)
            at = cls.body.index(block)
            cls.body[at : at + 1] = block.body
            for stub in block.body:
                if isinstance(stub, ast.FunctionDef):
                    stubs[info, stub.name] = stub
                    stub.body = statements(f"raise AttributeError({stub.name!r})")
                    removal = statements(f"delattr({cls.name}, {stub.name!r})")
                    at = module.tree.body.index(cls) + 1
                    module.tree.body[at:at] = removal
    for each in family.classes if is_native else ():
        for name in sorted({name for _, name in stubs}):
            owners = [it for it in each.info.mro if name in it.names]
            real = [it for it in owners if (it, name) not in stubs]
            if len(each.info.bases) > 1 and real and real[0] is not owners[0]:
                _forward(each, stubs[owners[0], name], owners[0], real[0])


def _is_for_mypy(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(
            ast.Name("TYPE_CHECKING") | ast.Attribute(_, "TYPE_CHECKING"), _, []
        ):
            return True
    return False


def _forward(
    heir: Class, stub: ast.FunctionDef, owner: nodes.TypeInfo, real: nodes.TypeInfo
) -> None:
    """A stub would hide the method that a later base has."""
    module, cls, _ = heir
    method, base = copy.deepcopy(stub), f"_intopy_{real.name}"
    if owner.module_name != module.name:
        # This module may have no names for the types.
        method.returns = any_type(module)
        for parameter in parameters(method)[1:]:
            parameter.annotation = any_type(module)
    if real.module_name == module.name:
        base = real.name
    else:
        at = module.tree.body.index(cls)
        text = f"from {real.module_name} import {real.name} as {base}"
        module.tree.body[at:at] = statements(text)
    given = method.args
    passed = [it.arg for it in (*given.posonlyargs, *given.args)]
    passed += [f"*{given.vararg.arg}"] if given.vararg else []
    passed += [f"{it.arg}={it.arg}" for it in given.kwonlyargs]
    passed += [f"**{given.kwarg.arg}"] if given.kwarg else []
    method.body = statements(f"return {base}.{stub.name}({', '.join(passed)})")
    cls.body.append(method)
