"""Compiling and linking C through setuptools. The cache keeps each object file."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, Final

from intopy.host import cache
from intopy.host.building.native.mypyc_internals import CSources, compiler_flags
from intopy.host.building.native.workers import WorkerFailed, results_of
from intopy.host.errors import Failure

SUFFIX: Final[str] = sysconfig.get_config_var("EXT_SUFFIX")
_VARIABLES: Final = ("CC", "CFLAGS", "CPPFLAGS", "LDFLAGS", "LDSHARED", "ARCHFLAGS")
# Fusing a product into a sum would round once where Python rounds twice.
_EXACT_FLOATS: Final = {"unix": ["-ffp-contract=off"]}


def toolchain() -> str:
    """Changes when the same Python might compile to other machine code."""
    program = _compiler_program()
    changed = os.stat(program).st_mtime_ns if program else 0
    settings = [os.environ.get(name) for name in _VARIABLES]
    return repr((sys.version, SUFFIX, version("mypy"), program, changed, settings))


def _compiler_program() -> str | None:
    words = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "")
    return shutil.which(words[0]) if words else None


def compile_extensions(
    sources: CSources, folder: Path, show: Callable[[str], None]
) -> dict[str, bytes]:
    """Each extension module, by its path from the folder that holds the package."""
    for name, text in sources.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    try:
        for step in results_of(_compile_and_link, sources, folder):
            show(step)
    except WorkerFailed as failure:
        lines = str(failure).strip().splitlines()
        first = next((it for it in lines if "error" in it.lower()), lines[-1])
        raise Failure(f"the C compiler failed: {first.strip()}") from None
    paths = [f"{stem}{SUFFIX}" for stem in sources.extensions]
    return {path: (folder / path).read_bytes() for path in paths}


def _compile_and_link(sources: CSources) -> Iterator[str]:
    # setuptools would put these in place of Python's own flags, rather than last.
    users_flags = os.environ.get("CFLAGS", "")
    tools = toolchain()
    os.environ.pop("CFLAGS", None)
    compiler = _new_compiler()
    kind = compiler.compiler_type
    flags = compiler_flags(kind) + _EXACT_FLOATS.get(kind, [])
    flags += shlex.split(users_flags)
    headers = [text for name, text in sources.files.items() if name.endswith(".h")]

    def compile_file(name: str) -> str:
        text = sources.files[name]
        inputs = [text, *headers] if '#include "__native' in text else [text]
        key = "object", sha256(repr((tools, flags, inputs)).encode()).digest()
        target: str = compiler.object_filenames([name])[0]
        if stored := cache.fetch(key, lasting=True):
            Path(target).write_bytes(stored)
        else:
            compiler.compile(
                [name], include_dirs=sources.include_folders, extra_postargs=flags
            )
            cache.store(key, Path(target).read_bytes(), lasting=True)
        return target

    def link(stem: str) -> None:
        compiler.link_shared_object(
            [objects[name].result() for name in sources.extensions[stem]],
            f"{stem}{SUFFIX}",
            extra_postargs=shlex.split(users_flags) if kind == "unix" else [],
        )

    names = [name for each in sources.extensions.values() for name in each]
    names.sort(key=lambda name: -len(sources.files[name]))
    for stem in sources.extensions:
        Path(stem).parent.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = {name: pool.submit(compile_file, name) for name in names}
        for done, future in enumerate(as_completed(objects.values()), 1):
            future.result()
            yield f"compiling C: {done}/{len(names)} files"
        yield "linking"
        list(pool.map(link, sources.extensions))


def _new_compiler() -> Any:
    """One that setuptools has told where Python's headers and libraries are."""
    from setuptools import Distribution, Extension
    from setuptools.command.build_ext import build_ext

    class SetUp(build_ext):  # type: ignore[misc]
        def build_extensions(self) -> None:
            pass

    command = SetUp(Distribution({"ext_modules": [Extension("unused", [])]}))
    command.ensure_finalized()
    command.run()
    return command.compiler
