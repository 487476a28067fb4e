import gc
import io
import os
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library_oracle import LUA, assert_same, fuzz, real_call, texts
from whole_state import STATE, agree, call_here, ours, real

from intopy.runtime.lua import new_table
from intopy.runtime.lua.core.values import from_text, true
from intopy.runtime.lua.streams.standard_streams import write_output

CONTENTS = texts(
    *["\n", "\r\n", " ", "\0", "\xff", "word", "x" * 5000, "7" * 120],
    *["12", "-", "+", ".", "0x", "e", "p", "F", "0"],
    max_size=14,
)
FORMATS = st.sampled_from(["n", "n", "l", "L", "a", "*l", 0, 1, 3, 9000, "?", 1.5])
OPERATIONS = st.one_of(
    st.lists(FORMATS, max_size=3).map(lambda formats: ("read", *formats)),
    st.tuples(st.just("write"), CONTENTS, st.sampled_from([1, 1.0, -0.0, 1e100, 0.5])),
    st.tuples(
        st.just("seek"),
        st.sampled_from([None, "set", "cur", "end", "?"]),
        st.integers(-3, 6),
    ),
)
MODES = st.sampled_from(["r", "r", "rb", "w", "a", "r+", "w+", "a+b"])
REAL_METHODS = LUA.eval("getmetatable(io.stdout).__index")


def method(file, name, *arguments):
    return call_here(file.metatable["__index"][name], file, *arguments)


def opened(path, mode="r"):
    return ours("io.open", from_text(str(path)), mode)[1]


def assert_same_outcome(name, file, reference, *arguments):
    results = method(file, name, *arguments)
    expected = real_call(REAL_METHODS[name.encode()], reference, *arguments)
    if results[1:] == [file]:
        assert len(expected) == 2
    else:
        assert_same(results, expected)


@fuzz(400)
@given(CONTENTS, MODES, st.lists(OPERATIONS, max_size=8))
def test_files_behave_as_c_streams(contents, mode, operations):
    with tempfile.TemporaryDirectory() as folder:
        path, real_path = Path(folder, "ours"), Path(folder, "real")
        path.write_bytes(contents.encode("latin-1"))
        real_path.write_bytes(contents.encode("latin-1"))
        file, reference = opened(path, mode), real("io.open", str(real_path), mode)[1]
        for name, *arguments in operations:
            if name == "read" and mode in ("w", "a"):
                # What else a failing read does depends on the C library.
                arguments = []
            assert_same_outcome(name, file, reference, *arguments)
            if "+" in mode:
                # C asks for this between a read and a write.
                assert_same_outcome("seek", file, reference, "cur")
        assert_same_outcome("close", file, reference)
        assert_same_outcome("read", file, reference)
        assert path.read_bytes() == real_path.read_bytes()


@pytest.mark.parametrize(
    "call",
    [
        ("open",),
        ("open", "missing"),
        ("open", "missing\0.txt"),
        ("open", "missing/file", "w"),
        ("open", ".", "w"),
        *[("open", "missing", mode) for mode in ("", "b", "rw", "rb+", "r+k")],
        ("lines", "missing"),
        ("input", "missing"),
        ("output", True),
        ("popen", "true", "rw"),
        ("close", None),
        ("type",),
        ("type", 1),
        ("write", None),
        ("read", -1),
    ],
)
def test_failures(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    agree(f"io.{call[0]}", *call[1:])


def test_a_folder_opens_but_cannot_be_read(tmp_path):
    reference = real("io.open", str(tmp_path))[1]
    assert_same_outcome("read", opened(tmp_path), reference, 0)


def test_lines_closes_only_the_file_that_it_opened(tmp_path):
    path = tmp_path / "café.txt"
    path.write_bytes(b"1 2\nlast")
    _, step, _, _, file = ours("io.lines", from_text(str(path)), "n", "L")
    assert [call_here(step) for _ in range(3)] == [
        [True, 1, " 2\n"],
        [True],
        [False, "file is already closed"],
    ]
    assert ours("io.type", file) == [True, "closed file"]
    _, step = method(file := opened(path), "lines")
    assert [call_here(step)[1:] for _ in range(3)] == [["1 2"], ["last"], []]
    assert ours("io.type", file) == [True, "file"]


@pytest.mark.parametrize(
    "mode, early, later", [("full", "", ""), ("line", "", "ab\n"), ("no", "a", "ab\n")]
)
def test_buffering(mode, early, later, tmp_path):
    file = opened(path := tmp_path / "out", "w")
    assert method(file, "setvbuf", mode) == [True, true]
    method(file, "write", "a")
    assert path.read_text() == early
    method(file, "write", "b\n")
    assert path.read_text() == later


def test_a_dropped_file_is_flushed_even_in_a_cycle(tmp_path):
    holder = new_table(opened(path := tmp_path / "out", "w"))
    holder[2] = holder
    method(holder[1], "write", "kept")
    del holder
    gc.collect()
    assert path.read_text() == "kept"


def test_default_files(tmp_path):
    path = str(tmp_path / "default")
    try:
        ours("io.output", path)
        ours("io.write", "first\n", 2)
        ours("io.close")
        assert ours("io.write") == [False, "default output file is closed"]
        ours("io.input", path)
        assert ours("io.read", "l", "n", "n", "a") == [True, "first", 2, None]
    finally:
        ours("io.output", STATE.globals["io"]["stdout"])
        ours("io.input", STATE.globals["io"]["stdin"])


def test_tmpfile():
    _, file = ours("io.tmpfile")
    method(file, "write", "text")
    method(file, "seek", "set")
    assert method(file, "read", "a") == [True, "text"]


def test_pipes(tmp_path):
    _, pipe = ours("io.popen", f"cat > '{tmp_path}/out'; exit 3", "w")
    method(pipe, "write", "through")
    assert method(pipe, "close") == [True, None, "exit", 3]
    method(unflushed := opened(tmp_path / "out", "a"), "write", " it")
    _, pipe = ours("io.popen", f"cat '{tmp_path}/out'")
    assert method(pipe, "read", "a") == [True, "through it"]
    assert method(pipe, "close") == [True, true, "exit", 0]
    method(unflushed, "close")


def test_output_keeps_its_place_among_pythons(capsysbinary):
    print("one")
    write_output("two \xff\n")
    print("three")
    ours("io.write", "\xc3", "\xa9", 4)
    method(STATE.globals["io"]["stderr"], "write", "\xfe")
    assert capsysbinary.readouterr() == (b"one\ntwo \xff\nthree\n\xc3\xa94", b"\xfe")


def test_standard_files_may_be_text_in_memory(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("é 1\n2"))
    monkeypatch.setattr(sys, "stdout", io.StringIO())
    ours("io.write", *ours("io.read", "L", "n")[1:])
    assert sys.stdout.getvalue() == "é 1\n2"
    assert ours("io.close") == [True, None, "cannot close standard file"]


def test_a_closed_pipe_on_standard_output_is_not_a_result(monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe, write_through=True))
        with pytest.raises(BrokenPipeError):
            ours("io.write", "text")
        with pytest.raises(BrokenPipeError):
            write_output("text")
        monkeypatch.undo()
