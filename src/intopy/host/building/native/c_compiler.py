"""Compiling and linking C through setuptools. The cache keeps each object file."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from hashlib import sha256
from pathlib import Path
from typing import Any, Final

from intopy.host import cache
from intopy.host.building.native.mypyc_internals import CSources, compiler_flags
from intopy.host.building.native.requirements import SUFFIX, toolchain
from intopy.host.building.native.workers import results_of

# Fusing a product into a sum would round once where Python rounds twice.
_EXACT_FLOATS: Final = {"unix": ["-ffp-contract=off"]}


def compile_extensions(
    sources: CSources, folder: Path, show: Callable[[str], None]
) -> dict[str, bytes]:
    """Each extension module, by its path from the folder that holds the package.

    Raises `WorkerFailed`.
    """
    for name, text in sources.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    for step in results_of(_compile_and_link, sources, folder):
        show(step)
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
        inputs = tools, flags, headers, sources.files[name]
        key = "object", sha256(ascii(inputs).encode()).digest()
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
    command.force = True
    command.ensure_finalized()
    command.run()
    return command.compiler
