"""The border between a port's typed code and dynamic Lua code.

These conversions take a `str` for text. `border.BYTES` has those for bytes.
"""

from typing import Final

from intopy.runtime.lua.ported.border import TEXT
from intopy.runtime.lua.ported.modules import require

__all__ = [
    "as_key",
    "error_value",
    "expect",
    "open_module",
    "require",
    "to_lua",
    "unpadded",
]

as_key: Final = TEXT.as_key
error_value: Final = TEXT.error_value
expect: Final = TEXT.expect
open_module: Final = TEXT.open_module
to_lua: Final = TEXT.to_lua
unpadded: Final = TEXT.unpadded
