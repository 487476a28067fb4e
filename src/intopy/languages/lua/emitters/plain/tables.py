"""Reading, storing and constructing tables.

fields(t).name      fields(t)[key]      t.name = not_nil      t["name"] = anything
new_table(item, name=value)             keyed_table((key, value), items=(item,))
"""

from __future__ import annotations

import ast
import keyword
from functools import lru_cache
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.plain import metering
from intopy.languages.lua.emitters.plain.context import Emitter
from intopy.languages.lua.emitters.plain.variables import view_of
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import NIL
from intopy.runtime.lua.core.values import is_attribute

# CPython compares every keyword of a call with every other.
_MAX_KEYWORDS: Final = 128
# It shares no more keys than this among the instances of a class.
_MAX_RECORD_FIELDS: Final = 28


def field_name(emitter: Emitter, key: ir.Expression | None) -> str | None:
    """The attribute that holds a key's value, if Python can spell it."""
    if type(key) is not ir.Constant or type(name := key.value) is not str:
        return None
    return name if _can_be_attribute(name, emitter.has_keyword_attributes) else None


@lru_cache(maxsize=1024)
def _can_be_attribute(name: str, may_be_keyword: bool) -> bool:
    is_identifier = name.isascii() and name.isidentifier() and is_attribute(name)
    if may_be_keyword and name.islower():
        # Python 3.13 refuses `None`, `True` and `False` in any disguise.
        return is_identifier
    return is_identifier and not keyword.iskeyword(name)


def index(emitter: Emitter, node: ir.Index, codes: list[ast.expr]) -> ast.expr:
    return read_from(emitter, node, view_of(emitter, node.table, codes[0]), codes[1])


def read_from(
    emitter: Emitter, node: ir.Index, view: ast.expr, key: ast.expr
) -> ast.expr:
    name = field_name(emitter, node.key)
    code = build.subscript(view, key) if name is None else build.attribute(view, name)
    return emitter.mark(code, node.site)


def stored_name(emitter: Emitter, store: ir.Store) -> str | None:
    """Only a subscript sees to it that nil removes a field."""
    return None if store.value.type.may_be(NIL) else field_name(emitter, store.key)


def target_in(
    emitter: Emitter, store: ir.Store, view: ast.expr, key: ast.expr
) -> ast.expr:
    name = stored_name(emitter, store)
    if name is None:
        return emitter.mark(ast.Subscript(view, key, build.STORE), store.site)
    return emitter.mark(ast.Attribute(view, name, build.STORE), store.site)


def store(emitter: Emitter, statement: ir.Store, codes: list[ast.expr]) -> None:
    """Python evaluates the value first. Where that would show, a helper keeps order."""
    table, key, value = codes
    metering.reserve(emitter, statement.hash_surcharge)
    if statement.order == "value_last":
        return store_by_helper(emitter, statement, codes)
    view = view_of(emitter, statement.table, table)
    return emitter.emit(build.assign(target_in(emitter, statement, view, key), value))


def store_by_helper(
    emitter: Emitter, statement: ir.Store, codes: list[ast.expr]
) -> None:
    emitter.emit(
        ast.Expr(emitter.mark(emitter.helper("store", *codes), statement.site))
    )


def append(emitter: Emitter, statement: ir.Append, codes: list[ast.expr]) -> None:
    call = emitter.helper("append", *codes)
    emitter.emit(ast.Expr(emitter.mark(call, statement.site)))


def checked_field(
    emitter: Emitter, node: ir.CheckedField, codes: list[ast.expr]
) -> ast.expr:
    return emitter.mark(emitter.helper("entry", *codes), node.site)


def new_table(emitter: Emitter, node: ir.NewTable, codes: list[ast.expr]) -> ast.expr:
    return construct(emitter, node, codes)[0]


def _keywords_of(emitter: Emitter, node: ir.NewTable) -> list[str] | None:
    """The keys of a constructor's fields, if they can all be a call's keywords."""
    keys = [field_name(emitter, each.key) for each in node.fields if not each.is_item]
    names = [key for key in keys if key is not None]
    return names if len(set(names)) == len(keys) <= _MAX_KEYWORDS else None


def record_keys(emitter: Emitter, node: ir.Expression) -> list[str] | None:
    """Those of a new table that has only attributes, if it may have its own class."""
    if type(node) is not ir.NewTable or node.shape is None:
        return None
    return (
        _keywords_of(emitter, node) if len(node.shape) <= _MAX_RECORD_FIELDS else None
    )


def construct(
    emitter: Emitter, node: ir.NewTable, codes: list[ast.expr]
) -> tuple[ast.Call, list[ast.expr]]:
    """The call, and the part of it that stands for each field."""
    names, remaining = _keywords_of(emitter, node), iter(codes)
    parts: list[ast.expr] = []
    items: list[ast.expr] = []
    entries: list[ast.expr] = []
    for field in node.fields:
        key = None if field.key is None else next(remaining)
        part = next(remaining)
        stored = [ast.Constant(field.stored_items)] if field.stored_items else []
        if key is not None and names is None:
            part = build.tuple_of((key, part, *stored))
        elif stored:
            part = build.tuple_of((build.starred(part), *stored))
        parts.append(part)
        (items if field.is_item else entries).append(part)
    if names is not None:
        named = [*map(ast.keyword, names, entries)]
        call = ast.Call(emitter.runtime("new_table"), items, named)
    else:
        call = emitter.helper("keyed_table", *entries)
        call.keywords += [ast.keyword("items", build.tuple_of(items))] if items else []
    return emitter.mark(call, node.site), parts
