"""Shell commands, as C's `system` and `popen` run them."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, TypeAlias

from intopy.runtime.lua.core.values import Boolean, true
from intopy.runtime.lua.streams.system import to_path

if TYPE_CHECKING:
    from subprocess import Popen

Termination: TypeAlias = tuple[Boolean | None, str, int]


def shell() -> str:
    if sys.platform == "win32":
        system = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32")
        return os.environ.get("COMSPEC") or os.path.join(system, "cmd.exe")
    return "/bin/sh"


def start_command(
    command: str, stdin: int | None = None, stdout: int | None = None
) -> Popen[bytes]:
    from subprocess import Popen

    # `shell=True` would add quotes on Windows, and rename the shell elsewhere.
    text = to_path(command)
    words = f'"{shell()}" /c {text}' if sys.platform == "win32" else ["sh", "-c", text]
    return Popen(words, executable=shell(), stdin=stdin, stdout=stdout, close_fds=False)


def await_command(process: Popen[bytes]) -> Termination:
    code = process.wait()
    if code < 0:
        return None, "signal", -code
    # Windows has statuses of 32 bits, which C takes as signed.
    return None if code else true, "exit", code - (code >> 31 << 32)
