"""To-be-closed variables."""

from __future__ import annotations

from types import TracebackType

from intopy.runtime.lua.core.errors import (
    FOREIGN_ERRORS,
    LuaError,
    Unwinding,
    as_lua_error,
    describe_type,
    fault,
)
from intopy.runtime.lua.core.stack import after_error, after_unwinding
from intopy.runtime.lua.core.state import current_state, metamethod, seen_by_lua
from intopy.runtime.lua.core.threads import running_thread_state
from intopy.runtime.lua.core.values import Value, false, truthy
from intopy.runtime.lua.operations.calls import callee
from intopy.runtime.lua.operations.protection import protected_call


class closing:
    """`local name <close> = value`, around the rest of its block."""

    __slots__ = ("value",)

    def __init__(self, value: Value, name: str) -> None:
        if truthy(value) and metamethod(value, "__close") is None:
            raise fault(f"variable '{name}' got a non-closable value")
        self.value = value

    def __enter__(self) -> None:
        pass

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if self.value is None or self.value is false:
            return
        if error is None:
            self._close(None)
        elif isinstance(error, Unwinding):
            self._close_while_unwinding(error)
        elif isinstance(error, (LuaError, *FOREIGN_ERRORS)):
            converted = as_lua_error(error)
            try:
                running_thread_state().before_closing(converted)
            except Unwinding as unwinding:
                self._close_while_unwinding(unwinding)
                raise
            self._close_after_error(converted)
            if converted is not error:
                raise converted from None
        elif isinstance(error, Exception):
            self._close(f"{type(error).__name__}: {error!a}")

    @after_error
    def _close_after_error(self, error: LuaError) -> None:
        self._close(seen_by_lua(error.value))

    @after_unwinding
    def _close_while_unwinding(self, unwinding: Unwinding) -> None:
        value = None if unwinding.error is None else unwinding.error.value
        outcome = protected_call(None, lambda *_: self._close(value), ())
        if isinstance(outcome, LuaError):
            unwinding.error = outcome

    def _close(self, error: Value) -> None:
        handler = metamethod(self.value, "__close")
        if not callable(handler) and metamethod(handler, "__call") is None:
            raise fault(
                f"attempt to call a {describe_type(handler)} value (metamethod 'close')"
            )
        if error is None and not current_state().version.has_nil_errors:
            callee(handler)(self.value)
        else:
            callee(handler)(self.value, error)
