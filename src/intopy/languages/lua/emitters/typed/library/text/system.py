"""The forms of `io` and `os`."""

from __future__ import annotations

from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.typed.context import Typed
from intopy.languages.lua.emitters.typed.library.calls import Call, Form, StatementForm
from intopy.languages.lua.emitters.typed.library.text import files
from intopy.languages.lua.inferred.types import A_NUMBER, AN_INTEGER, NEVER
from intopy.languages.lua.types.lattice import FLOAT, INTEGER


def _write(call: Call) -> bool:
    """Dynamic code may have called `io.output`."""
    emitter = call.emitter
    if emitter.package.has_dynamic_code:
        return False
    if any(emitter.types[each].may_be(FLOAT) for each in call.nodes):
        return False
    return files.write_to_stream(call)


def _clock(call: Call) -> Typed:
    return Typed(build.call(call.emitter.standard("time", "process_time")), A_NUMBER)


def _exit(call: Call) -> Typed | None:
    """Python's would run the `__close` of dynamic code on its way out."""
    if call.emitter.package.has_dynamic_code:
        return None
    status = [call.used(0, INTEGER)] if call.nodes else []
    return Typed(build.call(call.emitter.standard("sys", "exit"), *status), NEVER)


def _time(call: Call) -> Typed:
    return Typed(
        call.emitter.python("int", build.call(call.emitter.standard("time", "time"))),
        AN_INTEGER,
    )


FORMS: Final[dict[str, Form]] = {"os.clock": _clock, "os.exit": _exit, "os.time": _time}
STATEMENT_FORMS: Final[dict[str, StatementForm]] = {"io.write": _write}
