"""Finding the sources in a folder, and naming what is generated from them."""

import os
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Final

from intopy.runtime.naming import ADOPTED_START, HEADER_START, generated_stem, header_of

# The tests that `intopy port` leaves in a package.
PORT_CHECKS: Final = "test_golden.py"
# While those run on a build, this variable names the package that it is a copy of.
BUILT_FROM: Final = "INTOPY_BUILT_FROM"


def files_under(folder: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """In order of name. Follows links, but not in circles, and skips hidden names."""
    pending: list[tuple[Path, tuple[str, ...]]] = [(folder, ())]
    while pending:
        path, ancestors = pending.pop()
        if not os.path.isdir(path):
            # Reading a pipe could wait for ever. A broken link should be reported.
            if os.path.isfile(path) or not os.path.exists(path):
                yield path
        elif (real := os.path.realpath(path)) not in ancestors:
            try:
                names = sorted(os.listdir(path), reverse=True)
            except OSError as error:
                on_error(error)
                continue
            shown = (name for name in names if not name.startswith("."))
            pending += [(path / name, (*ancestors, real)) for name in shown]


def generated_name(source: Path) -> str:
    return generated_stem(source.stem, source.suffix[1:].lower() or "source") + ".py"


def has_header(data: bytes) -> bool:
    return data.removeprefix(BOM_UTF8).startswith(HEADER_START.encode())


def source_named_in(generated: bytes) -> str:
    line = generated.partition(b"\n")[0].decode("utf-8-sig", "replace")
    return line.removeprefix(HEADER_START).rstrip().removesuffix(".")


def is_generated(path: Path) -> bool:
    return path.suffix == ".py" and _header(path).startswith(HEADER_START)


def is_adopted(path: Path) -> bool:
    return _header(path).startswith(ADOPTED_START)


def is_port_checks(path: Path) -> bool:
    is_named = path.name == PORT_CHECKS and os.path.isfile(path)
    return is_named and b"intopy.pytest_port" in path.read_bytes()


def _header(path: Path) -> str:
    return header_of(str(path)) if os.path.isfile(path) else ""
