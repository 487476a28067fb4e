"""Running Lua inside a Python program."""

from intopy.runtime.lazy_names import export_lazily
from intopy.runtime.typed_lua.public_errors import (
    LuaDataError,
    LuaError,
    LuaLimitError,
    LuaMemoryError,
    LuaSyntaxError,
)

# A port may need only the errors, and then loads no more of the runtime.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from intopy.data import dump, dumps, load, loads
    from intopy.runtime.deep_calls import with_full_depth
    from intopy.runtime.lua.embedding.lupa_names import stand_in_for_lupa
    from intopy.runtime.lua.embedding.runtime import LuaRuntime, lua_type, to_python
    from intopy.runtime.lua.face import LuaCoroutine, LuaFunction, LuaObject, LuaTable
else:
    __getattr__ = export_lazily(
        globals(),
        {
            "intopy.data": "dump dumps load loads",
            "intopy.runtime.deep_calls": "with_full_depth",
            "intopy.runtime.lua.embedding.lupa_names": "stand_in_for_lupa",
            "intopy.runtime.lua.embedding.runtime": "LuaRuntime lua_type to_python",
            "intopy.runtime.lua.face": "LuaCoroutine LuaFunction LuaObject LuaTable",
        },
    )

__all__ = [
    "LuaCoroutine",
    "LuaDataError",
    "LuaError",
    "LuaFunction",
    "LuaLimitError",
    "LuaMemoryError",
    "LuaObject",
    "LuaRuntime",
    "LuaSyntaxError",
    "LuaTable",
    "dump",
    "dumps",
    "load",
    "loads",
    "lua_type",
    "stand_in_for_lupa",
    "to_python",
    "with_full_depth",
]
