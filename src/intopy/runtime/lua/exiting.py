"""How `os.exit` leaves a program. No protected call catches either exception."""

from intopy.runtime.lua.errors import Unwinding


class Exit(BaseException):
    """Ends the program at once: nothing is closed or finalized."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


class ClosingExit(Exit, Unwinding):
    """Ends the program after closing its pending variables, and its state."""
