"""Running the `intopy` command and Python in subprocesses."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
INTOPY = [sys.executable, "-P", "-m", "intopy"]
IS_WINDOWS = sys.platform == "win32"


not_under_wine = pytest.mark.skipif(
    IS_WINDOWS and "WINEPREFIX" in os.environ,
    reason="Wine 8 can't load the Rust code in ruff and mypy",
)


def not_on_windows(reason):
    return pytest.mark.skipif(IS_WINDOWS, reason=f"Windows {reason}")


def command(words, **options):
    """The exit status, standard output and standard error."""
    options = {"input": "", "stdout": subprocess.PIPE, "timeout": 240} | options
    ended = subprocess.run(
        words,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="surrogateescape",
        **options,
    )
    return ended.returncode, _as_posix(ended.stdout), _as_posix(ended.stderr)


def _as_posix(text):
    """Tests spell the paths of sources and records with slashes."""
    separator = r"\\+(?=[\w.\\]*\.(lua|scm|py|out|err)\b)"
    return re.sub(separator, "/", text) if IS_WINDOWS and text else text


def intopy(*arguments, **options):
    return command([*INTOPY, *arguments], **options)


def python(*arguments, **options):
    return command([sys.executable, *arguments], **options)


def output_of(ended):
    status, output, errors = ended
    assert status == 0, errors
    return output


def on_terminal(*arguments):
    """All that a terminal is sent."""
    pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminals")
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        [*INTOPY, *arguments], stdout=theirs, stderr=theirs, env=environment
    ):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    return shown.decode()


def write(files):
    for name, content in files.items():
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def copy_folder(source, target, **options):
    """Wine 8 lacks the call by which Python 3.12 and later keep a file's times."""
    return shutil.copytree(source, target, copy_function=shutil.copy, **options)


def listing(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def modules_imported(*arguments):
    _, _, errors = python("-X", "importtime", "-P", "-m", "intopy", *arguments)
    return {line.rpartition("|")[2].strip() for line in errors.splitlines()}
