"""`string.dump`, and reading its result back.

The format is private. After a header like Lua's come the version of Python's bytecode,
a length, a checksum, and a marshalled function. As in Lua, a binary chunk is trusted:
the checksum finds damage, not malice.
"""

from __future__ import annotations

import marshal
import sys
from binascii import crc32
from collections.abc import Sequence
from importlib import import_module
from types import CellType, FunctionType, ModuleType
from typing import Any, Final

from intopy.runtime.lua.core.errors import LuaError, library_error
from intopy.runtime.lua.core.stack import (
    CHUNK_KEY,
    ENVIRONMENT,
    ChunkInfo,
    builtin,
    chunk_of,
)
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Function, Table, Value, truthy
from intopy.runtime.lua.helpers.access import fields
from intopy.runtime.lua.helpers.support import Cell
from intopy.runtime.lua.loader.chunks import prepare_code
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_function,
)
from intopy.runtime.lua.upvalues.contracts import read_upvalue
from intopy.runtime.lua.upvalues.function_wrappers import innermost, public
from intopy.runtime.lua.upvalues.places import Place, Upvalue
from intopy.runtime.positions import NO_FUNCTION, NOWHERE, FunctionRow, SiteMap

_FORMAT_VERSION: Final = b"\x04"
_NUMBER_SIZE: Final = 4
_TRUNCATED: Final = "truncated chunk"
_RECORDS: Final = "intopy.runtime.lua.records"
_CONSTANTS: Final = (type(None), bool, int, float, str)
_OMITTED: Final[FunctionRow] = (0, 0, 0, False, (), "", (), False)


def _header() -> list[tuple[bytes, str]]:
    """Each part, and what to say of a chunk that differs there."""
    from importlib.util import MAGIC_NUMBER

    version = current_state().version
    return [
        (b"\x1bLua", "not a binary chunk"),
        (bytes.fromhex(version.release.replace(".", "")), "version mismatch"),
        # LuaJIT has the release of 5.1, but not its code.
        (b"P" if version.name == version.release else b"J", "format mismatch"),
        (_FORMAT_VERSION + MAGIC_NUMBER, "version mismatch"),
    ]


def is_dumped(text: str) -> bool:
    return text[:1] == "\x1b"


@builtin
def dump(function: Value = MISSING, strip: Value = None, *_: Value) -> str:
    if current_state().version.checks_dump_arguments and not (
        callable(function) and chunk_of(innermost(function))
    ):
        raise argument_error(1, "Lua function expected")
    function = innermost(check_function(function, 1))
    chunk = chunk_of(function)
    if chunk is None or not isinstance(function, FunctionType):
        raise _undumpable()
    if function.__code__.co_name == "<module>":
        raise _undumpable()
    flattened = _flatten(function, chunk.sites)
    name, sites = chunk.name, _sites_of(function, flattened[-1], chunk.sites)
    if truthy(strip):
        name, sites = "=?", _stripped(sites)
    payload = marshal.dumps((name, _packed(sites), *flattened))
    numbers = (
        number.to_bytes(_NUMBER_SIZE) for number in (len(payload), crc32(payload))
    )
    header = (part for part, _ in _header())
    return b"".join((*header, *numbers, payload)).decode("latin-1")


def _undumpable() -> LuaError:
    return library_error("unable to dump given function")


def _sites_of(
    function: FunctionType, recipes: dict[str, tuple[Any, ...]], sites: SiteMap
) -> SiteMap:
    """Blanks the sites of the rest of its chunk. The others keep their numbers."""
    helpers = (recipe[1] for recipe in recipes.values() if recipe[0] == "function")
    roots = [sites.function(code) for code in (function.__code__, *helpers)]
    if sites.rows is None or not all(root.first_line for root in roots):
        return sites
    functions, rows, blocks, spans, has_declarations = sites.rows
    kept = {NO_FUNCTION} | {
        number
        for number, (first, last, *_) in enumerate(functions)
        if any(root.first_line <= first and last <= root.last_line for root in roots)
    }
    return SiteMap(
        (
            [row if at in kept else _OMITTED for at, row in enumerate(functions)],
            [row if row[0] in kept else NOWHERE for row in rows],
            blocks,
            spans and [span for span in spans if rows[span[4]][0] in kept],
            has_declarations,
        )
    )


def _packed(sites: SiteMap) -> tuple[Any, ...] | None:
    """The site map, without the rows that `_sites_of` has blanked."""
    if sites.rows is None:
        return None
    functions, rows, *rest = sites.rows
    return _sparse(functions, _OMITTED), _sparse(rows, NOWHERE), *rest


def _sparse(rows: Sequence[object], blank: object) -> tuple[int, dict[int, object]]:
    return len(rows), {at: row for at, row in enumerate(rows) if row is not blank}


def _unpacked(packed: tuple[Any, ...] | None) -> bytes:
    if packed is None:
        return SiteMap(None).encode()
    (function_count, functions), (row_count, rows), blocks, spans, has_declarations = (
        packed
    )
    functions = [functions.get(at, _OMITTED) for at in range(function_count)]
    rows = [rows.get(at, NOWHERE) for at in range(row_count)]
    return SiteMap((functions, rows, blocks, spans, has_declarations)).encode()


def _stripped(sites: SiteMap) -> SiteMap:
    if sites.rows is None:
        return sites
    functions, rows, blocks, spans, has_declarations = sites.rows
    rows = [
        (
            row
            if row is NOWHERE
            else (row[0], -1, tuple(map(_stripped_name, row[2])), *row[3:])
        )
        for row in rows
    ]
    return SiteMap((functions, rows, blocks, spans, has_declarations))


def _stripped_name(name: str) -> str:
    kind, _, quoted = name.partition(" ")
    return {"local": "", "upvalue": "upvalue '?'", "global": f"field {quoted}"}.get(
        kind, name
    )


def _flatten(function: FunctionType, sites: SiteMap) -> tuple[Any, ...]:
    """Its code, defaults and upvalues, and a recipe to rebuild all else it names."""
    code = function.__code__
    upvalues = [
        Upvalue(function, name, contract)
        for name, contract in sites.function(code).upvalues
    ]
    forms = [(str(it.contract), isinstance(it.place.holder, Cell)) for it in upvalues]
    fresh = {name for it in upvalues for name in (it.contract.name, it.contract[-1])}
    exports = _runtime_exports()
    recipes = {
        name: _recipe(cell.cell_contents, exports)
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True)
        if name not in fresh
    }
    codes = [code]
    for each in codes:
        for name in sorted(sites.global_names(each) - fresh - recipes.keys()):
            try:
                value = function.__globals__[name]
            except KeyError:  # one of Python's own, or a field
                continue
            recipe = _recipe(value, exports)
            # Of the globals that generated code loads, only constructors of records
            # have no recipe. Any other just shares its name with a field.
            is_constructor = (
                type(value) is FunctionType and value.__module__ == _RECORDS
            )
            if recipe or is_constructor or not sites.has_declarations:
                recipes[name] = recipe
            if recipe and recipe[0] == "function":
                codes.append(recipe[1])
    if None in recipes.values():
        raise _undumpable()
    return code, function.__defaults__, forms, recipes


def _runtime_exports() -> dict[int, tuple[str, str]]:
    return {
        id(value): (module_name, name)
        for module_name, module in sorted(sys.modules.items(), reverse=True)
        if module_name.startswith("intopy.runtime")
        or module_name in ("builtins", "math")
        for name, value in vars(module).items()
    }


def _recipe(
    value: object, exports: dict[int, tuple[str, str]]
) -> tuple[Any, ...] | None:
    if type(value) in _CONSTANTS:
        return "constant", value
    if isinstance(value, ModuleType) and value.__name__ in sys.modules:
        return "module", value.__name__
    if isinstance(value, FunctionType) and chunk_of(value) and not value.__closure__:
        return "function", value.__code__, value.__defaults__
    if id(value) in exports:
        return "export", *exports[id(value)]
    if isinstance(value, type) and issubclass(value, Table):
        # The class of a constructor's records only makes them smaller.
        return "plain", None
    for name in ("intact_strings", "tail_call_schedule"):
        if value is getattr(current_state(), name):
            return "state", name
    return None


def _rebuild(recipe: tuple[Any, ...], namespace: dict[str, object]) -> object:
    kind, subject, *rest = recipe
    if kind == "constant":
        return subject
    if kind == "plain":
        return current_state().classes.plain
    if kind == "state":
        return getattr(current_state(), subject)
    if kind == "function":
        prepare_code(subject, current_state())
        return FunctionType(subject, namespace, None, rest[0])
    module = import_module(subject)
    return getattr(module, rest[0]) if kind == "export" else module


def undump(text: str, chunk_name: str, env: Value) -> Function:
    """The first upvalue is `env`, and the others nil. A bad chunk is a `LuaError`."""
    payload = _checked_payload(text.encode("latin-1"), chunk_name)
    name, sites, code, defaults, upvalues, recipes = marshal.loads(payload)
    prepare_code(code, current_state())
    namespace: dict[str, object] = {CHUNK_KEY: ChunkInfo(name, _unpacked(sites))}
    namespace["__builtins__"] = import_module("builtins")
    try:
        values = {key: _rebuild(recipe, namespace) for key, recipe in recipes.items()}
    except (ImportError, AttributeError):
        raise _bad_format(chunk_name, "version mismatch") from None
    # An upvalue that the code can't take as nil stays unbound until it is set.
    unset: set[str] = set()
    has_environments = current_state().version.has_function_environments
    for index, (text, is_cell) in enumerate(upvalues):
        contract = read_upvalue(text)
        is_given = contract.name == ENVIRONMENT if has_environments else not index
        value = env if is_given else None
        place = Place("", contract._replace(name="_"), CellType())
        if is_set := contract.type.admits(value):
            place.store(place.form_of(value))
        else:
            unset.add(contract.name)
        if is_cell:
            values[contract.name] = Cell(place.held())
        elif is_set:
            values[contract.name] = place.held()
        if contract.second_name:
            values[contract.second_name] = fields(value)
    closure = tuple(
        CellType(values.pop(key)) if key in values else CellType()
        for key in code.co_freevars
    )
    # An edited file lists no upvalues, but its use of the library needs this one.
    if sites is None:
        values["_ENV"] = fields(env)
    namespace.update(values)
    function = FunctionType(code, namespace, None, defaults, closure)
    if code.co_kwonlyargcount:
        function.__kwdefaults__ = {ENVIRONMENT: fields(env)}
    return check_function(public(function, has_unset_upvalues=bool(unset)), 1)


def is_cut_short(text: str) -> bool:
    try:
        _checked_payload(text.encode("latin-1"), "")
    except LuaError as error:
        return error.value == _bad_format("", _TRUNCATED).value
    return False


def _checked_payload(data: bytes, chunk_name: str) -> bytes:
    position = 0

    def read(size: int) -> bytes:
        nonlocal position
        position += size
        if position > len(data):
            raise _bad_format(chunk_name, _TRUNCATED)
        return data[position - size : position]

    for part, reason in _header():
        if read(len(part)) != part:
            raise _bad_format(chunk_name, reason)
    length, checksum = (int.from_bytes(read(_NUMBER_SIZE)) for _ in range(2))
    payload = read(length)
    if crc32(payload) != checksum:
        raise _bad_format(chunk_name, "corrupted chunk")
    return payload


def _bad_format(chunk_name: str, reason: str) -> LuaError:
    if is_dumped(chunk_name):
        chunk_name = "binary string"
    elif chunk_name[:1] in ("@", "="):
        chunk_name = chunk_name[1:]
    return LuaError(f"{chunk_name}: bad binary format ({reason})")
