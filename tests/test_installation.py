"""Installed elsewhere, intopy needs nothing from the checkout."""

import os
import shutil
import sys
import tomllib

import pytest
from command_line import ROOT, command, output_of, write
from packaging.specifiers import SpecifierSet

PROGRAM = 'print(("%s %d"):format(require("word"), #arg))'


@pytest.fixture
def project(tmp_path):
    """A copy of what a build reads, so that uncommitted work is tested too."""
    copy = tmp_path / "project"
    for name in ("src", "stubs"):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, copy / name, ignore=ignore)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


def as_wheel(project):
    # By way of the source archive, which is thus tested too.
    output_of(command([sys.executable, "-m", "build", "--no-isolation", project]))
    (wheel,) = project.glob("dist/*.whl")
    return shutil.move(wheel, project.parent)


def as_git_url(project):
    git = ["git", "-C", project, "-c", "user.name=test", "-c", "user.email=test@test"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        output_of(command([*git, *words]))
    return f"git+{project.as_uri()}"


@pytest.mark.parametrize("publish", [as_wheel, as_git_url])
def test_installed_copy_transpiles_and_runs(
    publish, project, tmp_path, workspace, monkeypatch
):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    home = tmp_path / "environment"
    python, intopy = home / "bin" / "python", home / "bin" / "intopy"
    output_of(command([sys.executable, "-m", "venv", "--without-pip", home]))
    pip = [sys.executable, "-m", "pip", "--python", python]
    output_of(command([*pip, "install", "--no-compile", publish(project)]))
    shutil.rmtree(project)

    write({"hello.lua": PROGRAM, "word.lua": "return coroutine.wrap(string.upper)'hi'"})
    assert output_of(command([intopy, "run", "hello.lua", "a"])) == "HI 1\n"
    output_of(command([intopy, "transpile", ".", "-o", "../built"]))
    assert output_of(command([python, "hello.py"], cwd="../built")) == "HI 0\n"
    assert list(home.glob("lib/*/site-packages/intopy/py.typed"))


def test_only_the_releases_with_no_recursion_limit_are_excluded():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    allowed = SpecifierSet(project["requires-python"])
    releases = [f"3.{minor}.{micro}" for minor in (11, 12, 13) for micro in range(20)]
    excluded = [release for release in releases if release not in allowed]
    assert excluded == [f"3.13.{micro}" for micro in range(8)]
