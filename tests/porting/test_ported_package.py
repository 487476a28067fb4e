"""Typed and exact modules of one package use each other."""

from command_line import output_of, python, write

LIST = """
from intopy.runtime.lua.ported_package import provide

provide(typed={
    "box.lua": ".box:Box", "sizes.lua": ".sizes", "setup.lua": ".setup:None"
})
"""
BOX = """
class Box:
    __lua_new__ = ".new"
    side: int

    def __init__(self, side: int) -> None:
        self.side = side

    def area(self) -> int:
        return self.side**2
"""
MAIN = """
from intopy.ported import require
from intopy.runtime.lua.ported_package import run_main

run_main(lambda: require("outside"), "main.lua")
"""
OUTSIDE = """
print(require("box").new(3):area(), require("sizes").LARGE, (require("setup")), arg[0])
os.exit(tonumber(arg[1]))
"""


def test_lua_requires_typed_modules(workspace):
    write(
        {
            "pack/__init__.py": LIST,
            "pack/box.py": BOX,
            "pack/sizes.py": "LARGE = 9",
            "pack/setup.py": "print('set up')",
            "pack/main.py": MAIN,
            "outside.lua": OUTSIDE,
        }
    )
    status, output, errors = python("-m", "pack.main", "7")
    assert (status, errors) == (7, "")
    assert output == "set up\n9\t9\ttrue\tmain.lua\n"


def test_two_ports_of_one_file_are_never_mixed_up(workspace):
    write({"one/__init__.py": LIST, "two/__init__.py": LIST})
    write({"a.lua": "print(select(2, pcall(require, 'box')))"})
    code = "import one, two; from intopy.ported import require; require('a')"
    assert "box.lua has more than one port, in one and two" in output_of(
        python("-c", code)
    )
