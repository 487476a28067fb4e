"""How `os.exit`, or a limit, ends a program. No protected call catches these."""

from intopy.runtime.lua.core.errors import Unwinding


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
