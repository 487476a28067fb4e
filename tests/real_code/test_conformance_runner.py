"""The runner of outside suites, on a made-up project."""

from dataclasses import replace

import pytest
from command_line import INTOPY, ROOT, command, output_of, write
from conformance import run_suites
from conformance_suites import SUITES, Block, Project, Suite

FILES = {
    "counts.lua": "print('ok 1') print('not ok 2') print('ok ' .. arg[1] .. given)",
    "ends_badly.lua": "print('ok 1') error('gave up')",
    "has_block.lua": "do\nerror('unfit')\nend\nassert(debug.getinfo(1).currentline==4)",
    "loops.lua": "while true do end",
}


@pytest.fixture
def project(workspace):
    write({f"sample/{name}": text for name, text in FILES.items()})
    git = ["git", "-C", "sample", "-c", "user.name=test", "-c", "user.email=test@test"]
    for words in ("init", "add .", "commit --no-gpg-sign --message files"):
        output_of(command([*git, *words.split()]))
    return Project("owner/sample", output_of(command([*git, "rev-parse", "@"])).strip())


@pytest.fixture
def run(workspace, capsys):
    def run(*suites, timeout=60):
        status = run_suites(suites, workspace, [*INTOPY, "run"], timeout, jobs=2)
        return status, capsys.readouterr().out

    return run


def test_a_count_below_the_expected_one_fails(project, run):
    suite = Suite("Sample", project, ["counts.lua"], 2, pass_pattern=r"^ok \d+$")
    suite = replace(suite, setup="given = 3", arguments=("1",))
    status, output = run(suite)
    assert (status, output.splitlines()[0]) == (0, "ok      Sample: 2 of 2 tests")

    status, output = run(
        replace(suite, expected=3, files=[*suite.files, "ends_badly.lua"])
    )
    assert (status, output.splitlines()[0]) == (1, "FAILED  Sample: 2 of 3 tests")
    assert "ends_badly.lua:1: gave up" in output


def test_a_block_is_left_out_of_a_copy_of_the_revision(project, run, workspace):
    path = workspace / "sample/has_block.lua"
    path.write_text("error('edited')")
    suite = Suite("Sample", project, [path.name], 1)
    status, output = run(suite)
    assert status == 1
    assert "unfit" in output

    status, output = run(
        replace(suite, blocks_left_out=[Block(path.name, 1, 3, "Why")])
    )
    assert status == 0
    assert "left out has_block.lua:1-3: Why" in output
    assert path.read_text() == "error('edited')"


def test_a_file_that_never_ends_fails(project, run):
    status, output = run(Suite("Sample", project, ["loops.lua"], 1), timeout=0.2)
    assert status == 1
    assert "loops.lua: no end after 0.2 s" in output


def test_a_missing_project_or_revision_fails_with_advice(project, run, workspace):
    projects = [Project("owner/absent", "1" * 40), replace(project, revision="2" * 40)]
    status, output = run(
        *(Suite("Sample", each, ["loops.lua"], 1) for each in projects)
    )
    assert status == 1
    assert f"/owner/absent {workspace / 'absent'}\n" in output
    assert f"git -C {workspace / 'sample'} fetch origin {'2' * 40}\n" in output
    assert "0 of 2 suites reach their counts, 2 missing" in output


@pytest.mark.parametrize("suite", SUITES, ids=lambda suite: suite.title)
def test_the_manual_gives_the_same_revisions_counts_and_blocks(suite):
    name = "lua" if suite.version == "5.4" else "versions"
    page = (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")
    source = f"{suite.project.repository} | `{suite.project.revision[:7]}`"
    assert f"| {suite.title} | {source} | {suite.expected} {suite.unit} |" in page
    for block in suite.blocks_left_out:
        name = block.file.removesuffix(".lua")
        assert f"| `{name}` | {block.first}-{block.last} |" in page
        assert f"| {block.reason} |" in page
