import shutil
from pathlib import Path

import pytest
from command_line import intopy, listing, output_of, write

pytestmark = pytest.mark.usefixtures("workspace")


def golden(*options):
    return intopy("golden", "cases", *options)


def shown_files():
    return [name for name in listing("cases") if ".intopy" not in name]


def contents():
    return {name: Path("cases", name).read_bytes() for name in listing("cases")}


def assert_spared(reason, *options):
    before = contents()
    status, _, errors = golden("--update", *options)
    assert (status, contents()) == (1, before)
    assert f"{reason}; use --force" in errors


def convert_to_crlf():
    write({f"cases/{n}": it.replace(b"\n", b"\r\n") for n, it in contents().items()})


def test_records_are_made_and_then_pass():
    write(
        {
            "cases/deep/main.lua": "print((require('json')))",
            "cases/deep/json.lua": "return 'module'",
            "cases/rejected.lua": "x = = 1",
            "cases/fails.lua": "io.stderr:write('no\\n') os.exit(3)",
        }
    )
    status, output, _ = golden()
    assert status == 1
    assert "missing: cases/deep/main.out\n" in output
    told = output_of(golden("--update")).splitlines()
    assert [line for line in told if not line.startswith("wrote: ")] == [
        "recorded as failing: cases/fails.lua (exit status 3)",
        "recorded as failing: cases/rejected.lua (refused)",
        "4 cases: 4 updated",
    ]
    assert [name for name in shown_files() if not name.endswith(".lua")] == [
        "deep/json_lua.py",
        "deep/main.out",
        "deep/main.py",
        "fails.err",
        "fails.py",
        "rejected.err",
    ]
    assert Path("cases/deep/main.out").read_text() == "module\n"
    assert Path("cases/fails.err").read_text() == "no\nexit status 3\n"
    assert Path("cases/rejected.err").read_text().startswith("rejected.lua:1:5: error")
    assert golden() == (0, "4 cases: 4 passed\n", "")

    # The module's stale translation must not stand in for it.
    write({"cases/deep/json.lua": "return 'changed'"})
    status, output, _ = golden()
    assert status == 1
    assert "differs: cases/deep/json_lua.py\n" in output
    assert "@@ -1 +1 @@\n-module\n+changed\n" in output
    assert output.endswith("4 cases: 2 passed, 2 failed\n")


def test_a_diff_shows_what_is_invisible():
    write({"cases/a.lua": "io.write('a\\r\\n\\xff')", "cases/a.out": "a\n"})
    _, output, _ = golden("--only", "out")
    assert "-a\n+a\\r\n+\\xff\n\\ No newline at end of file\n" in output


def test_only_limits_what_is_updated():
    write({"cases/a.lua": "print(1)", "cases/a.out": "2\n"})
    output_of(golden("--update", "--only", "py"))
    assert shown_files() == ["a.lua", "a.out", "a.py"]
    assert Path("cases/a.out").read_text() == "2\n"


def test_orphans_are_reported_and_other_files_ignored():
    write({"cases/a.lua": "print(1)", "cases/b.lua": "print(2)", "cases/tool.py": ""})
    output_of(golden("--update"))
    Path("cases/b.lua").unlink()
    write({"cases/a.err": "old\n"})
    status, output, _ = golden()
    assert status == 1
    assert output.splitlines() == [
        "orphaned: cases/a.err",
        "orphaned: cases/b.out has no source",
        "orphaned: cases/b.py has no source",
        "1 case: 1 failed, 2 orphaned",
    ]
    assert golden("--update", "--force")[0] == 1
    assert shown_files() == ["a.lua", "a.out", "a.py", "b.out", "b.py", "tool.py"]


def test_update_spares_handwritten_python():
    write({"cases/a.lua": "", "cases/a.py": "mine = 1\n"})
    status, _, errors = golden("--update")
    assert status == 1
    assert "--force" in errors
    assert Path("cases/a.py").read_text() == "mine = 1\n"
    output_of(golden("--update", "--force"))
    output_of(golden())


def test_an_endless_program_is_stopped():
    write({"cases/a.lua": "while true do end"})
    message = "intopy: cases/a.lua still ran after 1 s\n"
    assert golden("--update", "--timeout", "1") == (1, "1 case: 1 failed\n", message)


def test_the_folder_must_hold_sources():
    assert golden() == (1, "", "intopy: cases is not a folder\n")
    Path("cases").mkdir()
    assert golden() == (1, "", "intopy: found no source files in cases\n")


@pytest.mark.parametrize(
    ("record", "source"),
    [("a.py", "print(2)"), ("a.py", "x = = 1"), ("a.out", ""), ("a.err", "print(1)")],
)
def test_an_edited_record_is_neither_replaced_nor_removed(record, source):
    write({"cases/a.lua": "print(1) error('x')"})
    output_of(golden("--update"))
    write({f"cases/{record}": contents()[record] + b"mine()\n", "cases/a.lua": source})
    verb = "generated" if record == "a.py" else "wrote"
    assert_spared(f"cases/{record} has been edited since intopy {verb} it")
    output_of(golden("--update", "--force"))
    output_of(golden())


@pytest.mark.parametrize("source", ["", "print(1) error('x')", "x = = 1"])
@pytest.mark.parametrize("name", ["a.out", "a.err"])
def test_a_users_own_file_beside_a_new_case_is_spared(source, name):
    write({"cases/a.lua": source, f"cases/{name}": "my notes\n"})
    assert_spared(f"cases/{name} may be your own file")
    output_of(golden("--update", "--only", "py"))
    assert_spared(f"cases/{name} may be your own file")


def test_the_output_of_real_lua_stays_the_users():
    write({"cases/a.lua": "print(1)"})
    output_of(golden("--update", "--only", "py"))
    write({"cases/a.out": "1\n", "cases/a.lua": "print(2 - 1)"})
    output_of(golden("--update"))
    write({"cases/a.lua": "print(2)"})
    assert_spared("cases/a.out may be your own file")


@pytest.mark.parametrize("options", [[], ["--only", "out", "--only", "err"]], ids=str)
def test_its_own_records_need_no_force(options):
    for source in ["print(1)", "x = = 1", "x = = 2", "print(2) error()", "print(3)"]:
        write({"cases/a.lua": source})
        output_of(golden("--update", *options))
    assert contents()["a.out"] == b"3\n" and "a.err" not in contents()


def test_records_without_checksums_are_replaced_and_a_copy_kept():
    write({"cases/a.lua": "print(1) error()", "cases/b.lua": "x = = 1"})
    output_of(golden("--update"))
    shutil.rmtree("cases/.intopy")
    old = contents()
    output_of(golden())
    write({"cases/a.lua": "print(2) error()", "cases/b.lua": ""})
    assert "kept: cases/.intopy/a.out.old\n" in output_of(golden("--update"))
    write({"cases/a.lua": "print(3)"})
    output_of(golden("--update"))
    output_of(golden())
    for name in ("a.out", "a.err", "b.err"):
        assert contents()[f".intopy/{name}.old"] == old[name]


@pytest.mark.parametrize("pair", ["a.lua a.scm", "json.lua json_lua.scm"])
def test_two_sources_never_share_a_record(pair):
    one, other = pair.split()
    write({f"cases/{name}": "" for name in (one, other, "re.lua", "re_lua.lua")})
    status, output, errors = golden("--update", "--force")
    assert status == 1 and output.endswith("4 cases: 2 updated, 2 failed\n")
    assert f"cases/{one} would share records with cases/{other}" in errors
    records = [name for name in shown_files() if name.endswith(".py")]
    assert records == ["re_lua.py", "re_lua_lua.py"]


def test_cases_find_the_modules_of_the_source_folder(monkeypatch):
    write(
        {
            "pyproject.toml": '[tool.intopy]\nsource = "src"',
            "src/m/init.lua": "return debug.getinfo(1).short_src",
            "src/near.lua": "return 'far'",
            "src/n.sld": "(define-library (n) (import (scheme base)) (export x)"
            " (begin (define x 7)))",
            "cases/deep/near.lua": "return 'near'",
            "cases/deep/a.lua": "print(require('m'), (require('near')))",
            "cases/b.scm": "(import (scheme write) (n)) (display x)",
        }
    )
    assert "failing" not in output_of(golden("--update"))
    assert (
        contents()["deep/a.out"].replace(b"\\", b"/") == b"../../src/m/init.lua\tnear\n"
    )
    assert contents()["b.out"] == b"7"
    monkeypatch.setenv("LUA_PATH", "./?.lua")
    output_of(intopy("golden", ".", cwd="cases"))


@pytest.mark.parametrize("has_checksums", [True, False])
def test_a_crlf_checkout_passes_and_updates(has_checksums):
    program = "print(1)\nio.write('a\\r\\n')\nerror('x')\n"
    write({"cases/a.lua": program, "cases/b.lua": "x = = 1\n"})
    output_of(golden("--update"))
    if not has_checksums:
        shutil.rmtree("cases/.intopy")
    convert_to_crlf()
    assert golden() == (0, "2 cases: 2 passed\n", "")
    write({"cases/a.lua": "print(2)\r\n"})
    output_of(golden("--update"))
    assert contents()["a.out"] == b"2\n"


@pytest.mark.parametrize("is_converted", [True, False])
@pytest.mark.parametrize("endings", [(r"\r\n", r"\n"), (r"\n\n", r"\r\n\n")], ids=str)
def test_a_program_that_changes_its_line_ends_fails(endings, is_converted):
    write({"cases/a.lua": f"io.write('a{endings[0]}')\n"})
    output_of(golden("--update"))
    if is_converted:
        convert_to_crlf()
    output_of(golden())
    write({"cases/a.lua": f"io.write('a{endings[1]}')\r\n"})
    assert "differs: cases/a.out" in golden("--only", "out")[1]


def test_a_reformatted_translation_passes_and_an_adopted_one_stays():
    write({"cases/a.lua": "print('a')"})
    output_of(golden("--update"))
    write({"cases/a.py": contents()["a.py"].replace(b'"a"', b"'a'")})
    output_of(golden())
    adopted = contents()["a.py"].replace(b"Generated", b"Originally generated")
    write({"cases/a.py": adopted, "cases/a.lua": "print(2)"})
    output_of(golden("--update", "--force"))
    assert (contents()["a.py"], contents()["a.out"]) == (adopted, b"2\n")
