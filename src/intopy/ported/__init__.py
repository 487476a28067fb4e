"""What a port imports. Ports depend on every name here.

Lua's runtime is loaded only for the names that lead to dynamic code.
"""

from intopy.runtime.integers import wrap
from intopy.runtime.lazy_names import export_lazily
from intopy.runtime.typed_lua.annotations import StrictFloat
from intopy.runtime.typed_lua.arithmetic import (
    float_divide,
    float_floor_divide,
    float_modulo,
    float_power,
)
from intopy.runtime.typed_lua.arithmetic import integer_shift_left as shift_left
from intopy.runtime.typed_lua.arithmetic import integer_shift_right as shift_right
from intopy.runtime.typed_lua.numerals import format_number, parse_number
from intopy.runtime.typed_lua.public_errors import LuaError, PortError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from intopy.runtime.lua.ported import (
        error_value,
        expect,
        open_module,
        require,
        to_lua,
    )
else:
    __getattr__ = export_lazily(
        globals(),
        {"intopy.runtime.lua.ported": "error_value expect open_module require to_lua"},
    )

__all__ = [
    "LuaError",
    "PortError",
    "StrictFloat",
    "error_value",
    "expect",
    "float_divide",
    "float_floor_divide",
    "float_modulo",
    "float_power",
    "format_number",
    "open_module",
    "parse_number",
    "require",
    "shift_left",
    "shift_right",
    "to_lua",
    "wrap",
]
