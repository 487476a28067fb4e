"""Finding the sources in a folder, and naming what is generated from them."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from intopy.runtime.naming import HEADER_START, generated_stem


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
    return data.startswith(HEADER_START.encode())


def source_named_in(generated: bytes) -> str:
    line = generated.partition(b"\n")[0].decode("utf-8", "replace")
    return line.removeprefix(HEADER_START).rstrip().removesuffix(".")


def is_generated(path: Path) -> bool:
    if path.suffix != ".py" or not path.is_file():
        return False
    with path.open("rb") as file:
        return has_header(file.read(len(HEADER_START)))
