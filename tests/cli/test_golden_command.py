from pathlib import Path

import pytest
from command_line import intopy, listing, output_of, write

pytestmark = pytest.mark.usefixtures("workspace")


def golden(*options):
    return intopy("golden", "cases", *options)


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
    assert output_of(golden("--update")).endswith("4 cases: 4 updated\n")
    assert [name for name in listing("cases") if not name.endswith(".lua")] == [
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
    assert listing("cases") == ["a.lua", "a.out", "a.py"]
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
    assert golden("--update")[0] == 1
    assert listing("cases") == ["a.lua", "a.out", "a.py", "b.out", "b.py", "tool.py"]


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
