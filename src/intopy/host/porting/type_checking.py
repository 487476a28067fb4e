"""Checking a package without running it: Python's compiler, and `mypy --strict`."""

from __future__ import annotations

import re
import subprocess
import sys
import warnings
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Final, NamedTuple

from intopy.host import mypy_cache
from intopy.host.errors import Failure
from intopy.host.porting.package import Stage

_ERROR: Final = re.compile(r"^(.+?\.py):(\d+): error: (.*)$", re.MULTILINE)
_OPTIONS: Final = ("--strict", "--no-error-summary", "--no-color-output", "--no-pretty")


class Objection(NamedTuple):
    # Within the package.
    path: str
    line: int
    message: str


def require_mypy() -> None:
    if find_spec("mypy") is None:
        raise Failure("port checks its result with mypy: pip install 'intopy[port]'")


def check_syntax(files: Mapping[str, str]) -> Iterator[Objection]:
    """What Python's compiler refuses or warns of, some of which mypy accepts."""
    for path, text in files.items():
        if objection := _compile(text):
            yield Objection(path, *objection)


@lru_cache(maxsize=1024)
def _compile(text: str) -> tuple[int, str] | None:
    with warnings.catch_warnings():
        warnings.simplefilter("error", SyntaxWarning)
        try:
            compile(text, "<port>", "exec", dont_inherit=True)
        except SyntaxError as error:
            return error.lineno or 0, f"Python objects: {error.msg}"
        except (RecursionError, MemoryError):
            return 0, "Python objects: it nests too deeply"
    return None


def check_types(stage: Stage) -> list[Objection]:
    own, name = stage.root / ".mypy", stage.folder.name
    with mypy_cache.warmed(own, "port"):
        ended = subprocess.run(
            [sys.executable, "-P", "-m", "mypy", *_OPTIONS, "--config-file="]
            + ["--cache-dir", str(own), "--package", name],
            cwd=stage.root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    objections = [
        Objection(
            Path(path).relative_to(name).as_posix(),
            int(line),
            f"mypy objects: {message}",
        )
        for path, line, message in _ERROR.findall(ended.stdout)
        if Path(path).is_relative_to(name)
    ]
    if ended.returncode not in (0, 1) and not objections:
        raise Failure(f"mypy failed: {(ended.stderr or ended.stdout).strip()[-300:]}")
    return objections
