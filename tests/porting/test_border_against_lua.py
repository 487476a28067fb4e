"""Lua code must find a port's values to be as lua5.4 finds those of its source."""

import os
import shutil
from pathlib import Path

import pytest
from command_line import command, output_of, python

FOLDER = Path(__file__).parent / "border"
# Debian has MessagePack and inspect only for earlier versions.
LUA_PATH = f"{FOLDER}/?.lua;;/usr/share/lua/5.3/?.lua"
SCRIPTS = ["libraries", "containers", "objects", "lifetimes", "random_operations"]
LIBRARIES = ["dkjson.lua", "inspect.lua", "MessagePack.lua", "luaunit.lua", "pl"]

pytestmark = pytest.mark.skipif(
    not os.environ.get("CI")
    and not (
        shutil.which("lua5.4")
        and all(Path("/usr/share/lua/5.3", name).exists() for name in LIBRARIES)
    ),
    reason="needs lua5.4 and Debian's libraries",
)


def lines_of(ended):
    return output_of(ended).splitlines()


@pytest.mark.parametrize("form", ["readable", "optimised"])
def test_scripts_give_what_lua_gives(form, workspace):
    options = {"env": {**os.environ, "LUA_PATH": LUA_PATH}}
    paths = [str(FOLDER / f"{name}.lua") for name in SCRIPTS]
    program = "function attempt(f) f() return true end "
    program += " ".join(f"print '== {Path(it).name}' dofile {it!r}" for it in paths)
    expected = lines_of(command(["lua5.4", "-e", program], **options))
    found = lines_of(python(FOLDER / "run_scripts.py", form, *paths, **options))

    assert len(found) == len(expected)
    refused = 0
    for line, wanted in zip(found, expected, strict=True):
        if line.startswith("wild ") and line.endswith(" refused"):
            refused += 1
            assert wanted.startswith(line.removesuffix(" refused"))
        else:
            assert line == wanted
    assert 0 < refused < sum(line.startswith("wild ") for line in found)
