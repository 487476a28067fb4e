"""A value in a class's body is one object, which the class and its instances all show.

mypyc would make it anew for each instance, hide it from the class, and skip a `None`.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Final, NamedTuple

from mypy import nodes
from mypy.types import FunctionLike, Instance

from intopy.emit.idioms.trees import names_in
from intopy.host.building.inference import members
from intopy.host.building.package import Package
from intopy.host.building.rewrites.classes.families import Class, Family
from intopy.host.building.rewrites.editing import (
    ANY,
    add_to_top,
    any_type,
    expression,
    for_mypy,
    statements,
)

_ALIAS_IMPORT: Final = "from typing import TypeAlias as _intopy_TypeAlias"
_IMPORTS: Final = (
    "from typing import ClassVar as _intopy_ClassVar, Final as _intopy_Final"
)


class Default(NamedTuple):
    owner: Class
    name: str
    statement: ast.Assign | ast.AnnAssign
    value: ast.expr | None

    @property
    def constant(self) -> str:
        """The name under which its module keeps the value."""
        return f"_intopy_{self.owner.node.name}_{self.name}"

    @property
    def is_none(self) -> bool:
        value = self.value
        return value is None or (
            isinstance(value, ast.Constant) and value.value is None
        )

    @property
    def may_bind(self) -> bool:
        """Whether it is a function or other descriptor, which acts only in a class."""
        kind = self.owner.info.names[self.name].type
        return not self.is_none and any(
            isinstance(it, FunctionLike)
            and not it.is_type_obj()
            or isinstance(it, Instance)
            and bool(it.type.get("__get__"))
            for it in (members(kind) if kind else ())
        )

    @property
    def reads_its_class(self) -> bool:
        used = names_in(self.value) if self.value else ()
        return any(name in self.owner.info.names for name in used)


def attributes_in(family: Family) -> Iterator[Default]:
    """What the bodies of its classes assign or declare, but for dataclasses' fields."""
    for owner in family.classes:
        for statement in owner.node.body:
            match statement:
                case ast.Assign([ast.Name(name)], value):
                    pass
                case ast.AnnAssign(ast.Name(name), _, value):
                    if "dataclass" in owner.info.metadata:
                        continue
                case _:
                    continue
            found = owner.info.names[name].node if name in owner.info.names else None
            is_plain = isinstance(found, nodes.Var) and not (
                found.is_classvar or found.is_final
            )
            if is_plain and not name.startswith("__"):
                yield Default(owner, name, statement, value)


def shared_names(family: Family, is_open: bool) -> set[str]:
    """The attributes that must live in the class, rather than in each instance.

    In an open package, a subclass that is out of sight may override any of them.
    """
    return {
        it.name
        for it in attributes_in(family)
        if it.name in family.through_class
        or it.reads_its_class
        or it.may_bind
        or (is_open and not it.is_none and it.name not in family.stored)
    }


def settle_defaults(
    package: Package, family: Family, shared: set[str], has_lua: bool
) -> None:
    for each in list(attributes_in(family)):
        _declare_as_inherited(family, each)
    for each in list(attributes_in(family)):
        add_to_top(each.owner.module, _IMPORTS)
        if each.name in shared:
            _keep_in_class(each)
        elif each.value:
            _keep_in_instances(each, each.value)
            # To Lua, a field that holds `None` is missing in any case.
            if not (has_lua and each.is_none):
                _show_in_class(package, each)


def _first(default: Default) -> nodes.TypeInfo:
    return [it for it in default.owner.info.mro if default.name in it.names][-1]


def has_other_type(default: Default) -> bool:
    """Whether it overrides with a narrower type, and there is no annotation to copy."""
    own, first = (
        it.names[default.name] for it in (default.owner.info, _first(default))
    )
    is_inferred = getattr(first.node, "is_inferred", True)
    return is_inferred and own.type != first.type


def _declare_as_inherited(family: Family, default: Default) -> None:
    """mypyc wants an attribute to have one type in all classes."""
    for module, cls, info in family.classes:
        if info is not _first(default) or info is default.owner.info:
            continue
        for node in ast.walk(cls):
            match node:
                case ast.AnnAssign(
                    ast.Name(name) | ast.Attribute(_, name), kind
                ) if name == default.name and (node in cls.body or not node.simple):
                    alias = f"_intopy_type_of_{cls.name}_{name}"
                    text = f"{alias}: _intopy_TypeAlias = {ast.unparse(kind)!r}"
                    add_to_top(module, for_mypy(f"{_ALIAS_IMPORT}; {text}"))
                    if module is not default.owner.module:
                        text = for_mypy(f"from {module.name} import {alias}")
                        add_to_top(default.owner.module, text)
                    return _annotate(default, ast.Constant(alias))


def _keep_in_class(default: Default) -> None:
    kind = expression("_intopy_ClassVar")
    if isinstance(default.statement, ast.AnnAssign):
        kind = ast.Subscript(kind, default.statement.annotation, ast.Load())
    _annotate(default, kind)


def _annotate(default: Default, kind: ast.expr) -> None:
    old = default.statement
    new = ast.AnnAssign(ast.Name(default.name, ast.Store()), kind, old.value, 1)
    body = default.owner.node.body
    body[body.index(old)] = ast.copy_location(new, old)


def _keep_in_instances(default: Default, value: ast.expr) -> None:
    """That is faster to read. The value is still made only once."""
    (module, cls, _), constant = default.owner, default.constant
    is_inferred = isinstance(default.statement, ast.Assign)
    any_type(module)
    kind = "" if is_inferred and not default.is_none else f"[{ANY}]"
    [made] = statements(f"{constant}: _intopy_Final{kind} = ...")
    assert isinstance(made, ast.AnnAssign)
    made.value = value
    if not isinstance(value, ast.Constant) or default.is_none:
        default.statement.value = expression(constant)
    body = module.tree.body
    body.insert(body.index(cls), ast.copy_location(made, default.statement))


def _show_in_class(package: Package, default: Default) -> None:
    module, cls, _ = default.owner
    given = f"{cls.name}, {default.name!r}, {default.constant}"
    [shown] = statements(f"{package.loader}.show_default({given})")
    body = module.tree.body
    body.insert(body.index(cls) + 1, ast.copy_location(shown, default.statement))
