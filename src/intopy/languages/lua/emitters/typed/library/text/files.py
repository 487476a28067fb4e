"""The forms of `io.open`, and of the methods of the file that it gives."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.typed.context import Packed, Typed
from intopy.languages.lua.emitters.typed.library.calls import (
    Call,
    Form,
    LoopForm,
    StatementForm,
)
from intopy.languages.lua.emitters.typed.library.text import strings
from intopy.languages.lua.emitters.typed.values import text
from intopy.languages.lua.inferred.files import MODES
from intopy.languages.lua.inferred.types import A_STRING, values_of
from intopy.languages.lua.types.lattice import INTEGER, STRING, USERDATA


def _open(call: Call) -> Packed:
    emitter = call.emitter
    modes = (ast.Constant(MODES[str(each.constant)]) for each in call.nodes[1:])
    code = emitter.support("open_file", strings.string(call, 0), *modes)
    if not emitter.types.has_text:
        code.keywords.append(ast.keyword("encoding", ast.Constant("latin-1")))
    return Packed(code, emitter.types.lists[call.node], "tuple")


def _read(call: Call) -> Typed:
    file, result = call.used(0, USERDATA), call.emitter.types[call.node]
    if result.kinds == STRING:
        return Typed(build.method_call(file, "read"), result)
    return Typed(call.emitter.support("read_line", file), result)


def _write(call: Call) -> bool:
    emitter, file = call.emitter, call.used(0, USERDATA)
    pieces = [text.shown(emitter, each, STRING | INTEGER) for each in call.nodes[1:]]
    emitter.emit(
        ast.Expr(build.method_call(file, "write", text.joined(emitter, pieces)))
    )
    return True


def write_to_stream(call: Call) -> bool:
    emitter = call.emitter
    pieces = [text.shown(emitter, each, STRING | INTEGER) for each in call.nodes]
    whole, has_text = text.joined(emitter, pieces), emitter.types.has_text
    code = (
        emitter.python("print", whole)
        if has_text
        else emitter.support("print_bytes", whole)
    )
    code.keywords.append(ast.keyword("end", ast.Constant("")))
    if call.name == "file.stderr":
        code.keywords.append(ast.keyword("file", emitter.standard("sys", "stderr")))
    emitter.emit(ast.Expr(code))
    return True


def _close(call: Call) -> bool:
    emitter = call.emitter
    emitter.emit(ast.Expr(emitter.support("close_file", call.used(0, USERDATA))))
    return True


def _each_line(call: Call) -> Packed:
    code = call.emitter.support("each_line", call.used(0, USERDATA))
    return Packed(code, values_of(A_STRING), "one")


FORMS: Final[dict[str, Form]] = {"io.open": _open, "file.read": _read}
STATEMENT_FORMS: Final[dict[str, StatementForm]] = {
    "file.close": _close,
    "file.stderr": write_to_stream,
    "file.stdout": write_to_stream,
    "file.write": _write,
}
LOOP_FORMS: Final[dict[str, LoopForm]] = {"file.lines": _each_line}
