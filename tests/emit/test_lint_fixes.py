"""What is done to a port's trees, so that ruff has nothing to say."""

import ast

import pytest

from intopy.emit.comments import comment
from intopy.emit.formatting import format_module
from intopy.emit.import_order import with_sorted_imports
from intopy.emit.lint_fixes import fix_lints


def fixed(module):
    fix_lints(module)
    return format_module(with_sorted_imports(module))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if a or b:\n if c:\n  if d: f()", "if (a or b) and c and d:\n    f()\n"),
        ("f(''.join(('a', 'b')))", 'f("a" + "b")\n'),
        (
            "def f(a):\n a, b, c = g()\n return c",
            "def f(a):\n    a, _b, c = g()\n    return c\n",
        ),
        (
            "from m import z, B\nimport sys\nfrom m import a as c, MAX\nf()",
            "import sys\n\nfrom m import MAX, B, z\nfrom m import a as c\n\nf()\n",
        ),
        (
            "from .b import x\nfrom .a import y\nf()",
            "from .b import x\n\n# isort: split\nfrom .a import y\n\nf()\n",
        ),
    ],
)
def test_a_fix(before, after):
    assert fixed(ast.parse(before)) == after


@pytest.mark.parametrize(
    "text",
    [
        "if a:\n    if b:\n        f()\nelse:\n    g()\n",
        "if a:\n    if b:\n        f()\n    else:\n        g()\n",
        "def f():\n    a, b = g()\n    return lambda: a + b\n",
    ],
)
def test_what_would_change_its_meaning_stays(text):
    assert fixed(ast.parse(text)) == text


def test_an_empty_comment_stays_only_inside_a_block():
    body = [*comment("a\n\nb"), ast.Pass(), *comment(""), ast.Pass()]
    assert fixed(ast.Module(body, [])) == "# a\n#\n# b\npass\npass\n"
