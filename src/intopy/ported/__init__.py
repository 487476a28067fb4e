"""What a port imports. Ports depend on every name here.

Lua's runtime is loaded only for the names that lead to dynamic code.
"""

from intopy.runtime.integers import int_remainder as remainder
from intopy.runtime.integers import signed_word, wrap
from intopy.runtime.lazy_names import export_lazily
from intopy.runtime.typed_lua.arithmetic import (
    exact_whole,
    float_divide,
    float_floor_divide,
    float_modulo,
    float_power,
    round_down,
    round_up,
)
from intopy.runtime.typed_lua.arithmetic import integer_shift_left as shift_left
from intopy.runtime.typed_lua.arithmetic import integer_shift_right as shift_right
from intopy.runtime.typed_lua.checks import (
    Cell,
    narrow,
    non_boolean,
    non_scalar,
    present,
    show,
    show_with,
    true_value,
    type_name,
    unreachable,
)
from intopy.runtime.typed_lua.containers import (
    DefaultTable,
    UniqueList,
    contains,
    each_position,
    insert,
    item,
    last_position,
    live_items,
    live_keys,
    live_members,
    lookup,
    move,
    offset,
    padded,
    pop,
    put,
    section,
    table_key,
    up_to_nil,
    with_items,
    without_nils,
)
from intopy.runtime.typed_lua.doubles import (
    double_modulo,
    format_double,
    format_luajit_double,
    parse_c_double,
    parse_double,
    parse_luajit_double,
    truncate,
)
from intopy.runtime.typed_lua.files import close_file, each_line, open_file, read_line
from intopy.runtime.typed_lua.generators import (
    Coroutine,
    Resumable,
    each_key,
    each_row,
    unpacking,
)
from intopy.runtime.typed_lua.numerals import format_number, parse_in_base, parse_number
from intopy.runtime.typed_lua.parsing import (
    digits_to_integer,
    integer_or,
    number_or,
    to_integer,
    to_number,
)
from intopy.runtime.typed_lua.public_errors import LuaError, PortError
from intopy.runtime.typed_lua.raising import (
    ensure,
    ensure_all,
    error_message,
    error_object,
    fail,
    positioned,
)
from intopy.runtime.typed_lua.round_trips import format_distinctly
from intopy.runtime.typed_lua.scripts import share_script
from intopy.runtime.typed_lua.sorting import sort, sort_by
from intopy.runtime.typed_lua.strings import (
    byte_at,
    each_match,
    paddable,
    print_bytes,
    printable,
    search_from,
    start_of,
    substitute,
    substring,
    unpack_float,
    unpack_integer,
    whole,
)

_NEED_RUNTIME = {
    "intopy.runtime.lua.ported": (
        "as_key error_value expect open_module require to_lua unpadded"
    ),
    "intopy.runtime.lua.ported.errors": (
        "assert_at caller_place checked protection require_at tracing"
    ),
    "intopy.runtime.lua.ported.patterns": (
        "each_capture find_pattern match_pattern pattern_captures " "replace_pattern"
    ),
    "intopy.runtime.lua.ported.reserved_globals": "reserve_globals",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from intopy.runtime.lua.ported import (
        as_key,
        error_value,
        expect,
        open_module,
        require,
        to_lua,
        unpadded,
    )
    from intopy.runtime.lua.ported.errors import (
        assert_at,
        caller_place,
        checked,
        protection,
        require_at,
        tracing,
    )
    from intopy.runtime.lua.ported.patterns import (
        each_capture,
        find_pattern,
        match_pattern,
        pattern_captures,
        replace_pattern,
    )
    from intopy.runtime.lua.ported.reserved_globals import reserve_globals
else:
    __getattr__ = export_lazily(
        globals(),
        _NEED_RUNTIME,
    )

__all__ = [
    "UniqueList",
    "up_to_nil",
    "non_scalar",
    "close_file",
    "each_line",
    "read_line",
    "open_file",
    "each_position",
    "with_items",
    "DefaultTable",
    "non_boolean",
    "each_capture",
    "find_pattern",
    "match_pattern",
    "pattern_captures",
    "replace_pattern",
    "table_key",
    "Cell",
    "Coroutine",
    "LuaError",
    "PortError",
    "Resumable",
    "as_key",
    "assert_at",
    "byte_at",
    "caller_place",
    "checked",
    "contains",
    "each_key",
    "each_match",
    "each_row",
    "ensure",
    "ensure_all",
    "error_message",
    "error_object",
    "error_value",
    "exact_whole",
    "expect",
    "fail",
    "float_divide",
    "float_floor_divide",
    "float_modulo",
    "float_power",
    "format_number",
    "insert",
    "item",
    "last_position",
    "live_items",
    "live_keys",
    "live_members",
    "lookup",
    "move",
    "narrow",
    "offset",
    "open_module",
    "paddable",
    "padded",
    "parse_in_base",
    "integer_or",
    "number_or",
    "to_integer",
    "to_number",
    "parse_number",
    "pop",
    "positioned",
    "present",
    "print_bytes",
    "printable",
    "protection",
    "put",
    "remainder",
    "require",
    "require_at",
    "reserve_globals",
    "round_down",
    "round_up",
    "search_from",
    "section",
    "share_script",
    "shift_left",
    "shift_right",
    "show",
    "sort",
    "sort_by",
    "start_of",
    "substitute",
    "substring",
    "to_lua",
    "tracing",
    "unpacking",
    "unpadded",
    "true_value",
    "type_name",
    "unreachable",
    "unpack_float",
    "unpack_integer",
    "whole",
    "without_nils",
    "wrap",
    "format_distinctly",
    "signed_word",
    "digits_to_integer",
    "show_with",
    "truncate",
    "double_modulo",
    "format_double",
    "format_luajit_double",
    "parse_c_double",
    "parse_double",
    "parse_luajit_double",
]
