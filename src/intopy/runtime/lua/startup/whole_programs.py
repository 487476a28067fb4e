"""Checking that a whole program has the unaltered library that it assumes."""

from __future__ import annotations

from collections.abc import Callable

from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Table, Value
from intopy.runtime.lua.library.strings.metamethods import string_metatable
from intopy.runtime.lua.startup.opening import library_of


def verify_assumptions(
    name: str,
    environment: Table,
    arguments: tuple[Value, ...],
    failure: Callable[[str], Exception],
) -> None:
    """Raises unless the library and the arguments are as a main program has them."""
    difference = _find_alteration(environment)
    if not all(type(argument) is str for argument in arguments):
        difference = "it was given an argument that is not a string"
    if difference:
        raise failure(
            f"{name} was transpiled as a whole program, but {difference};"
            " transpile it with --library"
        )


def _find_alteration(environment: Table) -> str:
    """How the library, seen from an `_ENV`, differs from a fresh one, if it does."""
    for name, members in library_of(current_state().version).items():
        holder = environment if name == "_G" else environment.hash_.get(name)
        if not isinstance(holder, Table):
            return f"'{name}' has been replaced"
        for key, value in members.items():
            found = holder.hash_.get(key)
            if type(found) is not type(value) or found != value:
                return f"'{f'{name}.{key}'.removeprefix('_G.')}' has been replaced"
    metatables = current_state().type_metatables
    for kind in metatables.keys() - {"string"}:
        return f"{kind} values have a metatable"
    strings = environment.hash_["string"]
    assert isinstance(strings, Table)
    actual = metatables.get("string")
    if actual is None or vars(actual) != vars(string_metatable(strings)):
        return "the metatable of strings has been changed"
    return ""
