"""The rules of the library functions that Lua 5.1, 5.2 and LuaJIT add or change."""

from __future__ import annotations

from dataclasses import replace
from typing import Final

from intopy.languages.lua.primitives.calls import STATUS, Call, items_of, one
from intopy.languages.lua.primitives.library import base, string, table
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.types.constraint_graph import NIL_CELL, TypeCell
from intopy.languages.lua.types.lattice import (
    ANY,
    INTEGER,
    LENGTH,
    NEVER,
    STRING,
    TABLE,
    USERDATA,
    Type,
)
from intopy.languages.lua.types.lists import ANY_VALUES, CellList, exactly

_LATEST: Final = {
    member.name: member for member in (*base.MEMBERS, *string.MEMBERS, *table.MEMBERS)
}
_AT_MOST_ONE: Final = TypeCell(Type(INTEGER, 0, 1))


def _type_tostring(call: Call) -> CellList:
    """A `__tostring` may give anything."""

    def result(value: Type) -> Type:
        return ANY if value.kinds & (TABLE | USERDATA) else Type(STRING)

    return exactly([call.graph.derive(result, call.values.at(0))])


def _type_ipairs_loop(call: Call) -> CellList:
    """Any table whose items are unknown may have an `__ipairs`."""
    typing = _LATEST["ipairs"].loop_typing
    assert typing is not None
    usual, items = typing(call), items_of(call)

    def unless_unknown(cell: TypeCell) -> TypeCell:
        unknown = call.graph.derive(lambda it: ANY if it == ANY else NEVER, items)
        return call.graph.union([cell, unknown])

    cells = [*map(unless_unknown, usual.leading)]
    return CellList(cells, unless_unknown(NIL_CELL), ANY_VALUES.size)


def _type_insert(call: Call) -> CellList | None:
    """A position past the end leaves a gap."""
    values, typing = call.values, _LATEST["table.insert"].typing
    if values.exact_count() != 2:
        call.tables.store(
            values.at(0), call.graph.derive(_key, values.at(1)), values.at(2)
        )
    assert typing is not None
    return typing(call)


def _key(position: Type) -> Type:
    return position if position.kinds in (0, INTEGER) else Type(INTEGER)


def _type_remove(call: Call) -> CellList:
    call.tables.irregular_if_nil(call.values.at(0), NIL_CELL)
    return CellList([items_of(call)], NIL_CELL, _AT_MOST_ONE)


def _renamed(name: str, latest: str) -> Member:
    return replace(_LATEST[latest], name=name, latest=latest)


_XPCALL: Final = replace(_LATEST["xpcall"], keeps_port_rules=True)
_COROUTINES: Final = (
    Member("coroutine.create", catches="maybe", keeps_port_rules=True),
    Member("coroutine.wrap", catches="maybe", keeps_port_rules=True),
)
_YIELD: Final = Member("coroutine.yield", keeps_port_rules=True)

LUA_52: Final = (
    replace(
        _LATEST["ipairs"],
        returns=_LATEST["pairs"].returns,
        loop_typing=_type_ipairs_loop,
    ),
    replace(_LATEST["tostring"], typing=_type_tostring),
    _XPCALL,
)
LUA_51: Final = (
    # With any of these, a chunk's globals may be other than they seem.
    *(Member(name, loads="text") for name in ("getfenv", "module", "setfenv")),
    Member("loadstring", loads="text"),
    Member("xpcall", returns=STATUS, catches="always"),
    _renamed("unpack", "table.unpack"),
    _renamed("string.gfind", "string.gmatch"),
    _LATEST["ipairs"],
    Member("io.open"),
    replace(_LATEST["collectgarbage"], keeps_port_rules=True),
    Member("table.getn", returns=one(LENGTH), exposes="nothing", keeps_port_rules=True),
    replace(_LATEST["table.insert"], typing=_type_insert),
    replace(
        _LATEST["table.remove"],
        typing=_type_remove,
        latest="table.remove",
        may_give_nothing=True,
        keeps_port_rules=True,
    ),
    *_COROUTINES,
    replace(_YIELD, latest="coroutine.yield", searches_stack=True),
)
LUA_JIT: Final = (_XPCALL, _LATEST["table.move"], *_COROUTINES, _YIELD)
