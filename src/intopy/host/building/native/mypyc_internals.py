"""What leans on mypyc's own functions, and on the C that it writes.

`mypycify` would keep mypy's cache only by compiling each module apart, which gives up
direct calls of methods. Most of this runs in a worker, where mypyc may be imported.
"""

from __future__ import annotations

import gc
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Final, NamedTuple

from intopy.host.building.native import corrections, fast_paths
from intopy.host.building.native.units import separate_units

MYPY_CACHE: Final = ".mypy"
_OPTIONS: Final = (
    "--config-file=",
    f"--cache-dir={MYPY_CACHE}",
    # `inference.py` has these four too, or the two could not share mypy's cache.
    "--check-untyped-defs",
    "--follow-imports=silent",
    "--ignore-missing-imports",
    "--no-native-parser",
    "--explicit-package-bases",
    "--no-error-summary",
    "--no-color-output",
    "--show-column-numbers",
)
# The file, function and line that a traceback's entry is made from.
_TRACEBACK_ENTRY: Final = re.compile(
    r'(CPy_\w+\("([^"]+\.py)", (?:"[^"]*", )+)(\d+)(?=, CPyStatic_)'
)
# A call of a function that rewrites add to stand for a macro of our headers.
_MACRO: Final = re.compile(r"= CPyDef_\w*_(intopy_(?:check_stack|step|as_float))\(")
# An entry of a table of methods, up to the docstring. That is NULL, or has a signature.
_METHOD_ENTRY: Final = re.compile(
    r"(\(PyCFunction\)(\w+),\s+METH_[A-Z_ |]+, PyDoc_STR\()"
    r'(?:NULL|("(?:[^"\\]|\\.)*"))'
)


class Job(NamedTuple):
    # The modules to compile.
    paths: tuple[str, ...]
    # The full name of the library that holds them all.
    group: str
    # By the module and the qualified name of each function that has one.
    docstrings: Mapping[tuple[str, str], str]


class CSources(NamedTuple):
    # The text of each C file and header, by its path.
    files: dict[str, str]
    # The C files of each extension module, by its path without a suffix.
    extensions: dict[str, list[str]]
    include_folders: list[str]


def write_c(job: Job) -> Iterator[CSources]:
    """Prints any errors as mypy does, and exits."""
    from mypy.fscache import FileSystemCache
    from mypyc import build
    from mypyc.common import RUNTIME_C_FILES, shared_lib_name
    from mypyc.options import CompilerOptions

    gc.disable()
    settings = CompilerOptions(multi_file=True, target_dir=".shims")
    file_cache = FileSystemCache()
    sources, _, options = build.get_mypy_config(
        [*_OPTIONS, *job.paths], None, settings, file_cache
    )
    # The compiled modules are never taken from the cache, since their C is not found.
    options.incremental = True
    groups = build.construct_groups(sources, False, True, job.group)
    [written], operations, extras = build.generate_c(
        sources, options, groups, file_cache, settings
    )
    Path("operations.txt").write_text(operations, "utf-8")
    docstrings = _by_c_name(job.docstrings, [source.module for source in sources])
    files = {os.path.basename(it): _with_docstrings(c, docstrings) for it, c in written}
    files = separate_units(_with_headers(files))
    runtime = Path(build.include_dir())
    for name in [*RUNTIME_C_FILES, *(extra.path for extra in extras)]:
        code = (runtime / name).read_text("utf-8")
        files[name] = corrections.corrected_runtime(name, code)
    library = shared_lib_name(job.group).replace(".", "/")
    extensions = {library: [name for name in files if name.endswith(".c")]}
    for source in sources:
        shim = build.generate_c_extension_shim(
            source.module, source.module.rpartition(".")[2], ".shims", job.group
        )
        files[name := f"{source.module}.shim.c"] = Path(shim).read_text("utf-8")
        assert source.path is not None
        extensions[Path(source.path).as_posix().removesuffix(".py")] = [name]
    inner = sorted({folder for extra in extras for folder in extra.include_dirs})
    yield CSources(files, extensions, [str(runtime / it) for it in ("", *inner)])


def _with_headers(files: Mapping[str, str]) -> dict[str, str]:
    found = {
        name: fast_paths.with_names(
            corrections.corrected(name, _MACRO.sub(r"= \1(", code))
        )
        for name, code in files.items()
    }
    [shared] = (name for name in files if name.startswith("__native_internal"))
    found[shared] += Path(__file__).with_name("guards.h").read_text("utf-8")
    found[shared] += corrections.header() + fast_paths.header()
    return found


def _by_c_name(
    texts: Mapping[tuple[str, str], str], modules: list[str]
) -> dict[str, str]:
    from mypyc.codegen.cstring import c_string_initializer
    from mypyc.common import PREFIX
    from mypyc.namegen import NameGenerator

    names = NameGenerator([modules])
    return {
        PREFIX
        + names.private_name(*key): c_string_initializer(
            text.encode("utf-8", "backslashreplace")
        )
        for key, text in texts.items()
    }


def _with_docstrings(code: str, literals: Mapping[str, str]) -> str:
    """mypyc writes only a function's signature there."""

    def replace(entry: re.Match[str]) -> str:
        literal = literals.get(entry[2])
        return f"{entry[1]}{entry[3] or ''} {literal}" if literal else entry[0]

    return _METHOD_ENTRY.sub(replace, code)


def with_source_lines(code: str, lines: Mapping[str, Sequence[int]]) -> str:
    """C whose tracebacks give, for line `n` of a file, `lines[file][n]`."""

    def replace(entry: re.Match[str]) -> str:
        return f"{entry[1]}{lines[entry[2]][int(entry[3])]}"

    return _TRACEBACK_ENTRY.sub(replace, code)


def compiler_flags(compiler_type: str) -> list[str]:
    from mypyc.build import get_cflags

    flags = get_cflags(compiler_type=compiler_type, debug_level="0")
    # Any other warning about generated code is no reason to stop.
    return [
        "-Werror=implicit-function-declaration" if flag == "-Werror" else flag
        for flag in flags
    ]
