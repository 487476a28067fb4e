"""The conversions for a port whose every `str` has one code point for each byte."""

from typing import Final

from intopy.runtime.lua.ported.border import BYTES

__all__ = ["as_key", "error_value", "expect", "open_module", "to_lua", "unpadded"]

as_key: Final = BYTES.as_key
error_value: Final = BYTES.error_value
expect: Final = BYTES.expect
open_module: Final = BYTES.open_module
to_lua: Final = BYTES.to_lua
unpadded: Final = BYTES.unpadded
