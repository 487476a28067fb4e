"""The rules of the `coroutine`, `io` and `os` libraries."""

from __future__ import annotations

import re
from typing import Final

from intopy.languages.lua.primitives.calls import (
    STATUS,
    Parameters,
    Spelling,
    WrittenCall,
    count_only,
    one,
)
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.types.lattice import USERDATA, Type


def _open_parameters(declared: Parameters, call: WrittenCall) -> Parameters:
    mode = Spelling(1, re.compile(r"[rwa]\+?b*"), 'a mode such as "r", "w" or "a+"')
    return declared._replace(spelling=mode)


MEMBERS: Final = (
    Member("coroutine.create", catches="maybe"),
    Member("coroutine.resume", returns=STATUS),
    Member("coroutine.wrap", catches="maybe"),
    Member("io.input", returns=one(Type(USERDATA))),
    Member("io.lines", parameters=count_only),
    Member("io.open", parameters=_open_parameters),
    Member("io.output", returns=one(Type(USERDATA))),
    Member("io.read", parameters=count_only),
    Member("io.type", exposes="nothing"),
    Member("os.execute", has_doubtful_results=True),
    Member("os.exit", parameters=count_only),
)
