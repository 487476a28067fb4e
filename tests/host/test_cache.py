import os
from functools import partial

import pytest
from command_line import (
    IS_WINDOWS,
    ROOT,
    copy_folder,
    not_on_windows,
    output_of,
    python,
    write,
)

from intopy.cli import editor
from intopy.host import cache, compiling

KEY = ("code", b"source")


@pytest.fixture
def entry(cache_folder):
    cache.store(KEY, b"value")
    assert cache.fetch(KEY) == b"value"
    (path,) = cache_folder.iterdir()
    return path


@not_on_windows("has no modes or owners of this kind")
def test_it_is_private(entry):
    assert entry.stat().st_mode & 0o077 == entry.parent.stat().st_mode & 0o077 == 0


def test_any_damage_is_a_miss(entry):
    whole = entry.read_bytes()
    for place, byte in enumerate(whole):
        flipped = whole[:place] + bytes([byte ^ 1]) + whole[place + 1 :]
        for damaged in (whole[:place], flipped):
            entry.write_bytes(damaged)
            assert cache.fetch(KEY) is None
    cache.store(KEY, b"value")
    assert cache.fetch(KEY) == b"value"


def test_another_keys_entry_is_a_miss(entry):
    cache.store(("code", b"sourcf"), b"other")
    (other,) = set(entry.parent.iterdir()) - {entry}
    other.replace(entry)
    assert cache.fetch(KEY) is None


@pytest.mark.parametrize("mode", [0o720, 0o702, 0o1777])
@not_on_windows("has no modes or owners of this kind")
def test_what_others_can_write_is_not_used(entry, mode):
    entry.parent.chmod(mode)
    assert cache.fetch(KEY) is None
    cache.store(("new",), b"value")
    assert list(entry.parent.iterdir()) == [entry]
    entry.parent.chmod(0o700)
    entry.chmod(mode)
    assert cache.fetch(KEY) is None


@not_on_windows("has no modes or owners of this kind")
def test_another_users_cache_is_not_used(entry, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: entry.stat().st_uid + 1)
    assert cache.fetch(KEY) is None


@pytest.mark.parametrize("setting", ["off", "file/cache"])
def test_it_can_be_off_or_unusable(setting, workspace, monkeypatch):
    (workspace / "file").touch()
    monkeypatch.setenv("INTOPY_CACHE", setting)
    cache.store(KEY, b"value")
    assert cache.fetch(KEY) is None
    assert os.listdir() == ["file"]


def test_its_usual_places(tmp_path, monkeypatch):
    monkeypatch.delenv("INTOPY_CACHE")
    monkeypatch.setenv("USERPROFILE" if IS_WINDOWS else "HOME", str(tmp_path))
    for base, place in [("", ".cache"), (str(tmp_path / "chosen"), "chosen")]:
        monkeypatch.setenv("XDG_CACHE_HOME", base)
        cache.store(KEY, b"value")
        assert len(os.listdir(tmp_path / place / "intopy")) == 1


def test_its_size_is_bounded(cache_folder, monkeypatch):
    monkeypatch.setattr(cache, "MAXIMUM_BYTES", 1 << 20)
    monkeypatch.setattr(cache, "_allowance", 0)
    cache_folder.mkdir(0o700)
    (cache_folder / "notes.txt").touch()
    for number in range(100):
        cache.store((str(number),), bytes(50_000))
        assert sum(path.stat().st_size for path in cache_folder.iterdir()) <= 1 << 20
    assert cache.fetch(("99",)) is not None
    assert (cache_folder / "notes.txt").exists()


def test_a_change_to_the_compiler_is_a_miss(cache_folder, tmp_path):
    package = copy_folder(ROOT / "src" / "intopy", tmp_path / "copy" / "intopy")
    code = "from intopy.host import cache as c; print(c.fetch(())); c.store((), b'x')"

    def fetched():
        return output_of(python("-c", code, cwd=package.parent)).strip()

    assert [fetched(), fetched()] == ["None", "b'x'"]
    with (package / "languages" / "lua" / "lexer.py").open("a") as file:
        file.write("\n")
    assert fetched() == "None"


def test_name_and_role_are_part_of_the_key(cache_folder):
    for name, role in [("a", "main"), ("b", "main"), ("a", "library"), ("a", "main")]:
        compiled = compiling.compile_file(name, b"print(1)", "lua", role)
        assert compiled.code.co_filename == name
    assert len(os.listdir(cache_folder)) == 3


def test_strings_are_cached_but_do_not_flood_the_disk(cache_folder):
    for number in range(40):
        arguments = "chunk", f"return {number}", "lua"
        compiled = compiling.compile_string(*arguments)
        assert compiling.compile_string(*arguments) is compiled
    assert len(list(cache_folder.glob("*"))) <= 16


def test_only_a_file_may_start_with_a_shebang():
    compiling.compile_file("a", b"#!x\n", "lua", "library")
    with pytest.raises(compiling.CompileError) as caught:
        compiling.compile_string("a", "#!x\n", "lua")
    assert caught.value.reference_message("b") == "b:1: unexpected symbol near '#'"


def test_a_relative_xdg_path_is_ignored(workspace, tmp_path, monkeypatch):
    monkeypatch.delenv("INTOPY_CACHE")
    monkeypatch.setenv("USERPROFILE" if IS_WINDOWS else "HOME", str(tmp_path))
    for variable in ("XDG_CACHE_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(variable, "relative")
    cache.store(KEY, b"value")
    editor._history("lua")
    assert os.listdir() == []
    assert len(os.listdir(tmp_path / ".cache/intopy")) == 1
    assert os.listdir(tmp_path / ".local/state/intopy") == ["lua_history"]


NAMING = "local t = {} print(select(2, pcall(function() return t.a.b end)))"


@pytest.fixture(params=["option", "variable"])
def without_columns(request, workspace, cache_folder):
    write({"m.lua": NAMING})
    if request.param == "option":
        return partial(python, "-Xno_debug_ranges")
    return partial(python, env=os.environ | {"PYTHONNODEBUGRANGES": "1"})


def test_the_command_is_exact_without_columns(without_columns):
    for run in (without_columns, python):
        status, output, errors = run("-m", "intopy", "run", "m.lua")
        assert (status, errors) == (0, "") and "(field 'a')" in output


@pytest.mark.parametrize("is_generated", [False, True])
def test_a_host_without_columns_is_refused(without_columns, is_generated):
    if is_generated:
        output_of(python("-m", "intopy", "transpile", "m.lua", "-o", "m.py"))
    host = "-c", "import intopy; intopy.install(); import m"
    status, output, errors = without_columns(*host)
    assert (status, output) == (1, "") and "run it without them" in errors
    assert "(field 'a')" in output_of(python(*host))


def test_a_generated_program_without_columns_says_so_in_one_line(without_columns):
    output_of(python("-m", "intopy", "transpile", "m.lua", "-o", "m.py"))
    status, output, errors = without_columns("m.py")
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert "no_debug_ranges" in errors


def test_a_runtime_without_columns_runs_no_code(without_columns):
    host = "from intopy.lua import LuaRuntime; print(LuaRuntime().eval('1'))"
    status, output, errors = without_columns("-c", host)
    assert (status, output) == (1, "") and "run it without them" in errors


def test_bytecode_that_was_compiled_without_columns_is_discarded(without_columns):
    output_of(python("-m", "intopy", "transpile", "m.lua", "-o", "m.py", "--library"))
    output_of(without_columns("-m", "py_compile", "m.py"))
    assert "no_debug_ranges" in python("-c", "import m")[2]
    assert "(field 'a')" in output_of(python("-c", "import m"))


def test_the_limit_on_digits_is_part_of_the_key(workspace, cache_folder):
    write({"a.gram": "start: NAME { " + "7" * 5000 + " }\n"})
    words = "-m", "intopy", "transpile", "a.gram"
    output_of(python("-X", "int_max_str_digits=0", *words))
    assert python(*words)[0] == 1
