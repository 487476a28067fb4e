"""What `io` and `os` share: C's strings, paths and error results."""

from __future__ import annotations

import errno
import os
from typing import TypeAlias

from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.operations.arguments import check_string

Failure: TypeAlias = tuple[None, str, int]


def check_c_string(value: Value, position: int) -> str:
    """A string argument as C sees it: up to the first zero byte."""
    return check_string(value, position).partition("\0")[0]


def to_path(name: str) -> str:
    """The path or other system name that a Lua string means, up to any zero byte."""
    data = name.partition("\0")[0].encode("latin-1")
    try:
        return os.fsdecode(data)
    except UnicodeDecodeError:  # Only on Windows, where C would use the code page.
        return data.decode("mbcs", "replace")


def from_path(path: str) -> str:
    return os.fsencode(path).decode("latin-1")


def system_error(code: int) -> OSError:
    return OSError(code, os.strerror(code))


def failure(error: OSError, name: str | None = None) -> Failure:
    """The three results of a failed call, such as nil, "x: Is a directory", 21."""
    code = error.errno or errno.EBADF
    reason = os.strerror(code)
    return None, reason if name is None else f"{name}: {reason}", code
