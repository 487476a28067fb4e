"""`intopy run`, for any language that has no loader of its own."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from intopy.host.compiling import CompileError, compile_file
from intopy.runtime.generated import main_namespace
from intopy.runtime.main_program import report, run_main

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import CodeType
    from typing import Protocol

    from intopy.emit.translation import Options, Translation
    from intopy.runtime.generated import Supervisor

    # The name and bytes of the script, or of the code after one `-e`.
    Part = tuple[str, bytes]
    # Compiles a part, and gives what runs it. Raises `CompileError`.
    Preparer = Callable[[str, bytes], Callable[[], object]]

    class NamingSession(Protocol):
        def translate(
            self, data: bytes, options: Options, name: str
        ) -> Translation: ...

        def run(self, code: CodeType, sites: bytes) -> object: ...


def unsupervised(program: Callable[[], object]) -> int:
    """For programs that can't fail."""
    program()
    return 0


def whole_programs(language: str) -> Preparer:
    """Treats each part as a program by itself, and caches its code."""

    def prepare(name: str, data: bytes) -> Callable[[], object]:
        compiled = compile_file(name, data, language, "main")
        return lambda: exec(compiled.code, main_namespace(name, compiled.sites))

    return prepare


def in_one_session(session: NamingSession) -> Preparer:
    """Lets each part see what the earlier ones define."""
    from functools import partial

    from intopy.emit.translation import Options
    from intopy.host.bytecode import compile_translation
    from intopy.syntax.diagnostics import SourceError

    options = Options("library", optimise=True, is_direct=True)

    def prepare(name: str, data: bytes) -> Callable[[], object]:
        try:
            translation = session.translate(data, options, name)
        except SourceError as error:
            raise CompileError(error) from None
        return partial(session.run, *compile_translation(translation, name))

    return prepare


def sharing_names(
    language: str,
    open_session: Callable[[], NamingSession],
    script: str | None,
    chunks: Sequence[str],
) -> Preparer:
    """A lone part is a whole program; several run in one session."""
    is_alone = len(chunks) + (script is not None) == 1
    return whole_programs(language) if is_alone else in_one_session(open_session())


def run_parts(
    script: str | None,
    chunks: Sequence[str],
    prepare: Preparer,
    supervise: Supervisor = unsupervised,
) -> int:
    """Compiles `chunks` and the script, runs them in turn, and gives an exit status."""
    parts: list[Part] = [("(command line)", os.fsencode(chunk)) for chunk in chunks]
    if script is not None:
        is_stream = script == "-"
        name = "stdin" if is_stream else script
        try:
            with open(0 if is_stream else script, "rb", closefd=not is_stream) as file:
                parts.append((name, file.read()))
        except OSError as error:
            report(os.fsencode(f"cannot read {name}: {error.strerror}"))
            return 1
    try:
        programs = [prepare(*part) for part in parts]
    except CompileError as failure:
        failure.report()
        return 1
    return run_main(lambda: supervise(lambda: [program() for program in programs]))
