"""Debian's Lua libraries, as generated Python alone, against lua5.4."""

import os
import re
import shutil
from pathlib import Path

import pytest
from command_line import command, intopy, listing, output_of, python

PACKAGES = [
    "lua-argparse",
    "lua-dkjson",
    "lua-inspect",
    "lua-luassert",
    "lua-markdown",
    "lua-messagepack",
    "lua-moses",
    "lua-penlight",
    "lua-unit",
]
DRIVERS = Path(__file__).parent / "drivers"


def need(is_present, what):
    if not is_present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs Debian's {what}")


def lua_files(package):
    """Each once, though a package links it into a folder for each version of Lua."""
    need(shutil.which("dpkg"), package)
    paths = map(Path, command(["dpkg", "--listfiles", package])[1].splitlines())
    files = {each.resolve() for each in paths if each.suffix == ".lua"}
    files = sorted(filter(Path.is_file, files))
    need(files, package)
    return files


def file_of(package, name):
    found = [path for path in lua_files(package) if path.name == name]
    need(found, f"{name}, from {package}")
    return found[0]


def in_fixed_order(output):
    """Under lua5.4 too, the members of this JSON object move from run to run."""
    return re.sub(
        r"(?<=mixed table encoded as:\t\{).*(?=\})",
        lambda members: ",".join(sorted(members[0].split(","))),
        output,
    )


@pytest.mark.parametrize("package", PACKAGES)
def test_every_file_transpiles(package, workspace):
    files = lua_files(package)
    for path in files:
        copy = "source" / path.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    output_of(intopy("transpile", "source", "-o", "built"))
    assert len(listing("built")) == len(files)
    for path in Path("built").rglob("*.py"):
        compile(path.read_bytes(), path, "exec")


@pytest.mark.parametrize("options", [[], ["-O"]], ids=["plain", "optimised"])
@pytest.mark.parametrize("library", ["argparse", "dkjson", "inspect", "markdown"])
def test_generated_python_prints_what_lua_prints(
    library, options, workspace, monkeypatch
):
    need(shutil.which("lua5.4"), "lua5.4")
    if library == "dkjson":
        driver = file_of("lua-dkjson", "jsontest.lua")
    else:
        driver = DRIVERS / f"{library}_driver.lua"
    Path("source").mkdir()
    for path in (driver, file_of(f"lua-{library}", f"{library}.lua")):
        shutil.copy(path, "source")
    # Neither side may find the installed library, or any C module.
    monkeypatch.setenv("LUA_PATH", "./?.lua")
    monkeypatch.setenv("LUA_CPATH", "./?.so")
    expected = output_of(command(["lua5.4", driver.name], cwd="source"))
    assert expected

    output_of(intopy("transpile", "source", "-o", "built", *options))
    shutil.rmtree("source")
    actual = output_of(python(f"{driver.stem}.py", cwd="built"))
    assert in_fixed_order(actual) == in_fixed_order(expected)


def test_dkjson_passes_its_tests_as_lua_51(workspace, monkeypatch):
    need(shutil.which("lua5.1"), "lua5.1")
    for name in ("dkjson.lua", "jsontest.lua"):
        shutil.copy(file_of("lua-dkjson", name), name)
    monkeypatch.setenv("LUA_PATH", "./?.lua")
    monkeypatch.setenv("LUA_CPATH", "./?.so")
    expected = output_of(command(["lua5.1", "jsontest.lua"]))
    actual = output_of(intopy("run", "--lua", "5.1", "jsontest.lua"))
    assert expected and in_fixed_order(actual) == in_fixed_order(expected)
