"""The exceptions that leave Lua code."""

from typing import TypeAlias

from intopy.runtime.lua.core.values import Value, type_name
from intopy.runtime.typed_lua import public_errors

# What a protected call catches, and converts to a `LuaError` if it is not one.
ForeignError: TypeAlias = RecursionError | MemoryError | public_errors.LuaError


class LuaError(public_errors.LuaError):
    """A Lua error, which may carry any value. Its handler has already run."""

    value: Value

    def __init__(self, value: Value) -> None:
        self.value = value

    def __str__(self) -> str:
        if isinstance(self.value, str | int | float):
            return str(self.value).encode("latin-1").decode("utf-8", "replace")
        return f"(error object is a {type_name(self.value)} value)"


class Unwinding(BaseException):
    """Leaves Lua code without an error, closing its pending variables."""

    # The latest error of a closing method. No protected call on the way may catch it.
    error: LuaError | None = None


class Exit(SystemExit):
    """Ends the program at once: nothing is closed or finalized."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


class ClosingExit(Exit, Unwinding):
    """Ends the program after closing its pending variables, and its state."""


class Stop(BaseException):
    """Ends a script that has reached a limit. Nothing is closed."""

    def __init__(self, limit: str, message: str) -> None:
        self.limit = limit
        self.message = message
