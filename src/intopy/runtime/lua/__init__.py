"""What Python generated from Lua imports.

Stored files depend on every name here, so none may go or change its meaning.
"""

from typing import TYPE_CHECKING

from intopy.runtime.lua.access import (
    append,
    fields,
    invoke,
    method,
    tail_method,
    viewed,
)
from intopy.runtime.lua.calls import (
    call,
    callee,
    first,
    nth,
    spread,
    tail_call,
    tail_function,
    take,
)
from intopy.runtime.lua.closing import closing
from intopy.runtime.lua.comparisons import at_least, at_most, greater, less
from intopy.runtime.lua.constructors import keyed_table, new_table
from intopy.runtime.lua.errors import LuaError
from intopy.runtime.lua.indexing import index, store
from intopy.runtime.lua.keyless import each_argument, each_value
from intopy.runtime.lua.launching import (
    chunk_arguments,
    finish,
    launch,
    open_face,
    start,
)
from intopy.runtime.lua.loops import (
    closing_loop,
    each_item,
    each_pair,
    entries,
    iterate,
    iterate_rows,
    numeric_range,
)
from intopy.runtime.lua.numerals import format_number
from intopy.runtime.lua.operators import (
    add,
    bit_and,
    bit_not,
    bit_or,
    bit_xor,
    concat,
    divide,
    float_divide,
    float_floor_divide,
    float_modulo,
    float_power,
    floor_divide,
    integer_floor_divide,
    integer_modulo,
    integer_shift_left,
    integer_shift_right,
    length,
    modulo,
    multiply,
    negate,
    power,
    shift_left,
    shift_right,
    subtract,
)
from intopy.runtime.lua.support import (
    Cell,
    as_integer,
    as_number,
    as_optional_boolean,
    as_optional_function,
    as_optional_integer,
    as_optional_number,
    as_optional_string,
    as_optional_table,
    as_string,
    as_table,
    encoded,
    equal,
    stored_in,
    subtract_zero,
    suffix,
)
from intopy.runtime.lua.tables import entry, raw_length
from intopy.runtime.lua.values import (
    Boolean,
    Coroutine,
    Function,
    Results,
    Table,
    Userdata,
    Value,
    and_then,
    boolean,
    false,
    or_else,
    true,
    truthy,
    wrap,
)

__all__ = [
    "Boolean",
    "Cell",
    "Coroutine",
    "Function",
    "LuaError",
    "Results",
    "Table",
    "Userdata",
    "Value",
    "add",
    "and_then",
    "append",
    "as_integer",
    "as_number",
    "as_optional_boolean",
    "as_optional_function",
    "as_optional_integer",
    "as_optional_number",
    "as_optional_string",
    "as_optional_table",
    "as_string",
    "as_table",
    "at_least",
    "at_most",
    "bit_and",
    "bit_not",
    "bit_or",
    "bit_xor",
    "boolean",
    "call",
    "callee",
    "chunk_arguments",
    "closing",
    "closing_loop",
    "concat",
    "divide",
    "each_argument",
    "each_item",
    "each_pair",
    "each_value",
    "encoded",
    "entries",
    "entry",
    "equal",
    "false",
    "fields",
    "finish",
    "first",
    "float_divide",
    "float_floor_divide",
    "float_modulo",
    "float_power",
    "floor_divide",
    "format_number",
    "greater",
    "index",
    "integer_floor_divide",
    "integer_modulo",
    "integer_shift_left",
    "integer_shift_right",
    "invoke",
    "iterate",
    "iterate_rows",
    "keyed_table",
    "launch",
    "length",
    "less",
    "method",
    "modulo",
    "multiply",
    "negate",
    "new_table",
    "nth",
    "numeric_range",
    "open_face",
    "or_else",
    "power",
    "raw_length",
    "shift_left",
    "shift_right",
    "spread",
    "start",
    "store",
    "stored_in",
    "subtract",
    "subtract_zero",
    "suffix",
    "tail_call",
    "tail_function",
    "tail_method",
    "take",
    "true",
    "truthy",
    "viewed",
    "wrap",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        import sys

        # Only a generated module's own import, not a probe for a submodule.
        if sys._getframe(1).f_code.co_name != "<module>":
            raise AttributeError(name)
        from intopy.runtime.generated import refusal

        raise refusal(
            sys._getframe(1),
            f"this intopy's runtime has no {name!r}; if a newer intopy generated"
            " the file, upgrade intopy or transpile the source again",
        )
