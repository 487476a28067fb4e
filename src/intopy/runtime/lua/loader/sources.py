"""Loading chunks from strings, Lua files and generated Python files.

Paths are Lua strings. A failure is a `LuaError` for which no message handler has run.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from errno import EBADF
from functools import partial
from importlib import import_module
from importlib.machinery import SourceFileLoader
from typing import Final

from intopy.runtime.generated import text_of
from intopy.runtime.lua.core.errors import LuaError, said
from intopy.runtime.lua.core.stack import ChunkInfo, short_source
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.threads import running_thread_state
from intopy.runtime.lua.core.values import Function, Table, Value, from_text
from intopy.runtime.lua.loader.chunks import instantiate, own_copy
from intopy.runtime.lua.loader.dumping import is_cut_short, is_dumped, undump
from intopy.runtime.lua.loader.edited_files import checked_if_edited, why_stale
from intopy.runtime.lua.loader.ported_files import is_ported, load_ported
from intopy.runtime.lua.streams.system import system_error, to_path
from intopy.runtime.naming import generated_stem, header_of

# The memory that code takes for each byte of its source, for limits.
_CODE_PER_BYTE: Final = 64
_BYTE_ORDER_MARK: Final = "\xef\xbb\xbf"


class SyntaxFailure(LuaError):
    """Its message is Lua's, and `report` prints the compiler's full diagnostics."""

    def __init__(
        self, message: str, report: Callable[[], None], source: object
    ) -> None:
        super().__init__(message)
        self.report = report
        self._source = source

    def version_hint(self, option: str = "--lua {}") -> str:
        """Which other versions would accept the source, if any."""
        hints = import_module("intopy.languages.lua.version_hints")
        hint: str = hints.syntax_hint(self._source, option)
        return hint


def running_globals() -> Table:
    """The globals of a chunk that is loaded now."""
    own = running_thread_state().environment
    return current_state().globals if own is None else own


def load_string(
    text: str,
    name: str,
    environment: Value,
    mode: str = "bt",
    is_main: bool = False,
    language: str = "lua",
) -> Function:
    if _check_mode(text, mode):
        return undump(text, name, environment)
    return _compile(text, name, environment, language, is_main)


def load_file(
    file_name: str | None,
    environment: Value,
    mode: str = "bt",
    *,
    language: str = "lua",
    is_main: bool = False,
) -> Function:
    """Loads a file, or else what was generated from it. None is standard input."""
    name = "=stdin" if file_name is None else f"@{file_name}"
    if file_name is not None and is_ported(file_name):
        _check_mode("", mode)
        return load_ported(file_name, environment)
    action = "open"
    try:
        if file_name is None:
            action = "read"
            if sys.stdin is None:
                raise system_error(EBADF)
            data = sys.stdin.buffer.read()
        else:
            with open(to_path(file_name), "rb") as file:
                action = "read"
                data = file.read()
    except OSError as error:
        generated = find_generated([file_name or ""])
        if generated is not None:
            _check_mode("", mode)
            return load_generated(*generated, environment)
        if isinstance(error, IsADirectoryError):
            action = "read"
        reason = from_text(str(error.strerror))
        raise LuaError(f"cannot {action} {name[1:]}: {reason}") from None
    text = data.decode("latin-1").removeprefix(_BYTE_ORDER_MARK)
    if text.startswith("#"):
        text = text.partition("\n")[2]
    if _check_mode(text, mode):
        return undump(text, name, environment)
    return _compile(data, name, environment, language, is_main)


def has_certain_error(start: str, mode: str) -> bool:
    """Whether every text that starts like this fails to load, with the same error."""
    try:
        if _check_mode(start, mode):
            return not is_cut_short(start)
    except LuaError:
        return True
    parser = import_module("intopy.languages.lua.syntax.parser")
    has_error: bool = parser.has_fault_before_end(start, current_state().version)
    return has_error


def _check_mode(text: str, mode: str) -> bool:
    """Whether the chunk is binary."""
    is_binary = is_dumped(text)
    if not current_state().trusts_code():
        mode = mode.replace("b", "")
    kind = "binary" if is_binary else "text"
    if kind[0] not in mode:
        raise LuaError(said("attempt to load a {} chunk (mode is '{}')", kind, mode))
    return is_binary


def _compile(
    content: str | bytes, name: str, environment: Value, language: str, is_main: bool
) -> Function:
    # By name, since the runtime must work, and start, without the compiler.
    compiling = import_module("intopy.host.compiling")
    role = "main" if is_main else "library"
    state = current_state()
    extra = None if state.meter is None else state.meter.limits()
    instrumenter = state.instrumenter
    if dialect := state.version.dialect:
        language = f"{language}:{dialect}"
    try:
        if isinstance(content, bytes):
            path = to_path(name[1:])
            translator = state.translator_of and state.translator_of(path)
            compiled = compiling.compile_file(
                path, content, language, role, extra, translator
            )
            code = compiled.code
        else:
            shown = to_path(short_source(name))
            if state.is_confined:
                # Python's tracebacks would quote any file that a script named.
                shown = f"<{shown}>"
            translator = None if instrumenter is None else instrumenter.translator
            compiled = compiling.compile_string(
                shown, content, language, role, extra, translator
            )
            if (code := state.compiled_strings.get(compiled)) is None:
                code = state.compiled_strings[compiled] = own_copy(compiled.code)
    except compiling.CompileError as failure:
        message = failure.reference_message(short_source(name, is_for_parser=True))
        refusal = partial(SyntaxFailure, message, failure.report, failure.error.source)
        if state.is_main_program:
            # A copy, since the one that is raised would keep its frames alive.
            state.latest_syntax_failure = message, refusal().version_hint
        raise refusal() from None
    if state.meter is not None:
        state.meter.room -= len(content) * _CODE_PER_BYTE + len(name)
    chunk = ChunkInfo(name, compiled.sites)
    main = instantiate(code, chunk, environment, is_main)
    if instrumenter is None or isinstance(content, bytes):
        return main
    return instrumenter.start(main, name, content)


def find_generated(file_names: Iterable[str]) -> tuple[str, str] | None:
    """The first of these Lua files that has a generated file, and that file's path.

    A relative name may start from the folder of any generated program or import.
    """
    if not current_state().trusts_code():
        return None
    places = [(name, os.path.split(to_path(name))) for name in file_names]
    for root in (*current_state().generated_roots, ""):
        for name, (folder, base) in places:
            stem, ending = os.path.splitext(base)
            path = os.path.join(root, folder, f"{generated_stem(stem)}.py")
            if ending == ".lua" and header_of(path).endswith("lua."):
                return name, os.path.abspath(path)
    return None


def load_generated(
    file_name: str, path: str, environment: Value, is_port: bool = False
) -> Function:
    """A port is its team's source, so it gets none of the checks of an edited file."""
    try:
        code = SourceFileLoader("chunk", path).get_code("chunk")
    except (OSError, SyntaxError, ValueError) as error:
        raise LuaError(from_text(f"cannot load {path}: {error}")) from None
    assert code is not None
    text = text_of(path)
    if reason := why_stale(code, text, os.path.basename(to_path(file_name))):
        raise LuaError(from_text(f"{path}: {reason}"))
    chunk = ChunkInfo.for_file(f"@{file_name}", path, text)
    return instantiate(
        code if is_port else checked_if_edited(code, text), chunk, environment
    )
