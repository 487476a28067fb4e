"""Odd files work as under Lua, and each error is one line that leaves no stray file."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from command_line import (
    INTOPY,
    IS_WINDOWS,
    intopy,
    listing,
    not_on_windows,
    output_of,
    python,
    write,
)

pytestmark = pytest.mark.usefixtures("workspace")

COMMANDS = ["run", "transpile", "tokens", "ast"]


def only_line(ended, status=1):
    assert ended[0] == status
    (line,) = ended[2].splitlines()
    return line


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("bom.lua", b"\xef\xbb\xbfprint(1)", "1\n"),
        ("crlf.lua", b"-- a\r\nprint(#[[a\r\nb]])\r\n", "3\n"),
        ("cr.lua", b"-- a\rprint(debug.getinfo(1).currentline)\r", "2\n"),
        ("shebang.lua", b"#!/bin/lua\nprint(debug.getinfo(1).currentline)", "2\n"),
        ("latin.lua", b"-- caf\xe9\nprint(('\xe9'):byte(), '\xe9')", "233\t\udce9\n"),
        ("empty.lua", b"", ""),
        ("é è.lua", b"print(select(2, pcall(error, 'x', 2)))", "é è.lua:1: x\n"),
    ],
)
def test_odd_files_work(name, content, expected):
    write({name: content})
    assert output_of(intopy("run", name)) == expected
    output_of(intopy("transpile", name, "-o", "à b/out.py"))
    assert output_of(python("à b/out.py")) == expected


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("print(1)\n".encode("utf-16"), "UTF-16"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (None, "No such file"),
    ],
    ids=["utf16", "binary", "missing"],
)
def test_what_is_not_a_source(name, content, cause):
    if content:
        write({"a.lua": content})
    line = only_line(intopy(name, "a.lua"))
    assert "a.lua" in line and cause in line


def test_an_unwritable_output():
    write({"a.lua": "", "file": ""})
    line = only_line(intopy("transpile", "a.lua", "-o", "file/a.py"))
    reason = "No such file or directory" if IS_WINDOWS else "Not a directory"
    assert line == f"intopy: cannot write file/a.py: {reason}"


def test_a_write_that_fails_midway_keeps_the_old_file(cache_folder):
    resource = pytest.importorskip("resource", reason="Windows has no limit on sizes")

    def limit_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    write({"a.lua": "print(1)", "a.py": "old"})
    words = "transpile", "a.lua", "-o", "a.py", "--force"
    # Python would leave its own bytecode files cut short.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    line = only_line(intopy(*words, preexec_fn=limit_size, env=environment))
    assert line == "intopy: cannot write a.py: File too large"
    assert Path("a.py").read_text() == "old"
    assert listing(".") == ["a.lua", "a.py"]
    assert listing(cache_folder) == []


@pytest.mark.parametrize("name", COMMANDS)
@not_on_windows("has no SIGPIPE, so Lua goes on")
def test_a_closed_pipe(name):
    write({"a.lua": "while true do print(1) end"})
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert "Broken pipe" in only_line(intopy(name, "a.lua", stdout=pipe))


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("name", COMMANDS)
def test_a_full_disk(name):
    write({"a.lua": "print(1)"})
    with open("/dev/full", "wb") as full:
        assert "No space left" in only_line(intopy(name, "a.lua", stdout=full))


def interrupt(words, sign, kill):
    """Sends Ctrl-C once the file `sign` exists."""
    with subprocess.Popen(
        [*INTOPY, *words],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not Path(sign).exists() and process.poll() is None:
            time.sleep(0.01)
        kill(process.pid, signal.SIGINT)
        try:
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    return process.returncode, "", errors


@pytest.mark.parametrize("name", ["run", "golden"])
@not_on_windows("can't send Ctrl-C to one process")
def test_ctrl_c_stops_a_program(name):
    write({"a.lua": "io.open('started', 'w'):close() while true do end"})
    words = [name, "a.lua" if name == "run" else "."]
    line = only_line(interrupt(words, "started", os.killpg), 130)
    assert line == "intopy: interrupted"


@pytest.mark.parametrize(
    ("name", "source"),
    [
        (
            "a.lua",
            """log = io.open("log", "w") log:write("kept")
            io.open("started", "w"):close() while true do end""",
        ),
        (
            "a.scm",
            """(define log (open-output-file "log")) (write-string "kept" log)
            (close-port (open-output-file "started")) (let loop () (loop))""",
        ),
    ],
    ids=["lua", "scheme"],
)
@not_on_windows("can't send Ctrl-C to one process")
def test_ctrl_c_keeps_what_a_program_has_written(name, source):
    write({name: source})
    only_line(interrupt(["run", name], "started", os.kill), 130)
    assert Path("log").read_text() == "kept"


@pytest.mark.parametrize("kill", ["kill", "killpg"])
@pytest.mark.parametrize("jobs", ["1", "2"])
@not_on_windows("can't send Ctrl-C to one process")
def test_ctrl_c_stops_a_folder(kill, jobs, cache_folder):
    # Longer files go first, and this one is quick.
    write({"src/first.lua": " " * 200_000})
    write({f"src/{name}.lua": "f(a.b + c)\n" * 15_000 for name in "abc"})
    ended = interrupt(
        ["transpile", "src", "-o", "out", "-j", jobs], "out/first.py", getattr(os, kill)
    )
    assert only_line(ended, 130) == "intopy: interrupted"
    assert listing("out") == ["first.py"]
