"""What `io` and `os` share: C's strings, error results and shell commands."""

from __future__ import annotations

import errno
import os
from typing import TypeAlias

from intopy.runtime.lua.arguments import check_string
from intopy.runtime.lua.values import Boolean, Value, true

Failure: TypeAlias = tuple[None, str, int]
Termination: TypeAlias = tuple[Boolean | None, str, int]


def check_c_string(value: Value, position: int) -> str:
    """A string argument as C sees it: up to the first zero byte."""
    return check_string(value, position).partition("\0")[0]


def system_error(code: int) -> OSError:
    return OSError(code, os.strerror(code))


def failure(error: OSError, name: str | None = None) -> Failure:
    """The three results of a failed call, such as nil, "x: Is a directory", 21."""
    code = error.errno or errno.EBADF
    reason = os.strerror(code)
    return None, reason if name is None else f"{name}: {reason}", code


def start_command(command: str, *redirections: tuple[int, int]) -> int:
    """Starts a shell, given (ours, theirs) pairs of descriptors. Gives its id."""
    import signal

    return os.posix_spawn(
        "/bin/sh",
        [b"sh", b"-c", command.encode("latin-1")],
        os.environb,
        file_actions=[(os.POSIX_SPAWN_DUP2, *pair) for pair in redirections],
        # Python ignores these two, which its children would inherit.
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
    )


def await_command(process: int) -> Termination:
    code = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
    if code < 0:
        return None, "signal", -code
    return None if code else true, "exit", code
