"""Files from `io.open`, which are Python's own as long as no dynamic code gets one."""

from __future__ import annotations

from typing import Final

from intopy.emit.ports import Cause, Unportable
from intopy.languages.lua.inferred.types import Type
from intopy.languages.lua.types.lattice import USERDATA

FILES: Final = Cause("", "files")
A_FILE: Final = Type(USERDATA)
# Python's mode for each of Lua's that has a plain form.
MODES: Final = {f"{mode}{binary}": mode for mode in "rwa" for binary in ("", "b")}


def may_be_file(value: Type) -> bool:
    return value.may_be(USERDATA) and not value.is_dynamic


def keep_typed(value: Type) -> None:
    """For a value at the border. One file there makes all of them the runtime's."""
    if may_be_file(value):
        raise Unportable(
            FILES,
            "a file has a use with no plain form",
            "only read all or a line, write, loop over `lines` and close",
        )
