import ast

import black
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intopy.emit.preformatted import hide_preformatted, restore
from intopy.emit.unparsing import unparse

ATOMS = ["a", "b.c", "1", "1.5", "1e+70", "()", "None", "'s'", "'\"'", "'\\xad'", "b''"]
ATOMS += ["f'{a}'", "...", "True", "'宽' * 20", "'" + "宽" * 42 + "'", "long_name_" * 4]
OPERATIONS = ["f(A)", "f(A, k=B)", "f(*A)", "(A)[B]", "a[A:B]", "(A,)", "(A, B)", "[A]"]
OPERATIONS += ["{A: B}", "(A).real", "-(A)", "not (A)", "(x := A)", "lambda: A"]
OPERATIONS += [f"(A) {operator} (B)" for operator in ("+", "*", "**", "<", "and", "or")]
SIMPLE = ["A", "x = A", "x, y = A", "x, = A", "x: T = A", "x += A", "return A"]
SIMPLE += ["del x, y", "raise A", "assert A, B", "from m import x, y as z", "import m"]
COMPOUND = ["if A:X", "if A:X\nelse:Y", "if A:X\nelif B:Y", "for x, y in A:X\nelse:Y"]
COMPOUND += ["while A:X", "with A as x, B:X", "try:X\nexcept E:Y", "class C:X"]
COMPOUND += ["def f(a=None, *b):X", "@g(A)\ndef f(a: T | None = None, *b: T) -> T:X"]
COMPOUND += ["def f(a: T = None, b=None):X", "def f(a=None) -> tuple[()]:X"]


def filled(templates, parts, holes):
    def fill(template, *texts):
        return template.translate(dict(zip(map(ord, holes), texts, strict=True)))

    return st.builds(fill, st.sampled_from(templates), *parts)


def indented(statements):
    return ("\n" + "\n".join(statements)).replace("\n", "\n    ")


EXPRESSIONS = st.recursive(
    st.sampled_from(ATOMS), lambda e: filled(OPERATIONS, [e, e], "AB"), max_leaves=4
)
STATEMENTS = st.recursive(
    filled(SIMPLE, [EXPRESSIONS] * 2, "AB"),
    lambda s: filled(
        COMPOUND,
        [EXPRESSIONS] * 2 + [st.lists(s, min_size=1, max_size=3).map(indented)] * 2,
        "ABXY",
    ),
    max_leaves=6,
)


def check(text):
    short, originals = hide_preformatted(text)
    mode = black.Mode({black.TargetVersion.PY311})
    whole = black.format_str(text, mode=mode)
    assert restore(black.format_str(short, mode=mode), originals) == whole
    return short


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(STATEMENTS, min_size=1, max_size=3))
def test_black_gives_the_same_text(statements):
    check(unparse(ast.parse("\n".join(statements))) + "\n")


def test_black_sees_only_what_it_may_change():
    text = (
        "from m import a, b\n@g(a)\ndef f(a: T=None) -> T:\n    x = g(a)\n"
        "    if x:\n        return\n    for x in a:\n        y = a[x + 1:]\n"
        "    if x:\n        pass\n    elif y:\n        y = x ** 2\n"
    )
    assert check(text) == (
        "import ǂ\ndef ǂ():\n    ǂ\n    if ǂ:\n        y = a[x + 1:]\n"
        "    if ǂ:\n        ǂ\n    elif ǂ:\n        y = x ** 2\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        'def f():\n    """One \\""" two.\nx = 1\nif x:\n"""\n    return 1\n',
        "def f():\n    ...\nx, = True .real\nfor x, in y:\n    pass\n",
        'x = 1\ny = "ǂ"\n# ǂ\n',
        "if a:\n    x = f(\n# Why.\nb,  # How.\nc=g(\nd,\n),\n)\n    y = 1\n",
        "if a:\n    x = 1\n\n\n    y = 2\n    # Inside.\n# Outside.\ndef f():\n    z\n",
        "if a:\n    x = 1\n\nelse:\n    x = 2  # Two.\n",
        *(f"x = f({'a' * count})\n" for count in (81, 82)),
        *(f"def f({'a' * count}: T=None):\n    pass\n" for count in (70, 71)),
        *(
            f"if a:\n    @g(a)\n    def f({'a' * count}: T=None, *_: T) -> {result}:\n"
            "        pass\n"
            for count in (46, 47, 48, 54, 55, 62, 63, 69, 70)
            for result in ("T", "tuple[()]")
        ),
        *(
            f'def f():\n    """{text}"""\n    {below}\n'
            for text in (
                "One.",
                "a" * 83,
                '"A" b',
                "A \nb\n",
                "A\nb",
                'A "b"\n\n  c\n d\n',
            )
            for below in ("x = 1", "def g():\n        pass", "# Why.\n    pass")
        ),
        f"def f({'a' * 60}: tuple[A, B], {'b' * 60}: T):\n    pass\n",
        f"x = 1\n@g({'a' * 90})\n@h\ndef f():\n    pass\n@h\nclass C:\n    pass\n",
        "@h\ndef f():\n    ...\n@h\ndef f():\n    ...\n@h\ndef f():\n    pass\n",
    ],
)
def test_awkward_lines(text):
    check(text)
