"""What rewrites share."""

import ast

from intopy.host.building.package import parse_package
from intopy.host.building.rewrites.editing import (
    add_to_top,
    replace_statements,
    statements,
)


def test_a_change_of_a_statement_may_add_to_the_modules_top():
    module = parse_package("p", {"m.py": b"a = 1\nb = 2"}).modules["p.m"]

    def doubled(old):
        add_to_top(module, "import math")
        return [old, *statements("pass")]

    replace_statements(module.tree, doubled)
    assert ast.unparse(module.tree) == "import math\na = 1\npass\nb = 2\npass"
