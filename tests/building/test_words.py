"""Where a build uses machine words. `differences/words.py` checks their results."""

import ast

import pytest

from intopy.host.building.package import parse_package
from intopy.host.building.rewrites.speed.words import use_words

HEADING = "def {name}(a: int, b: int, x: float) -> object:\n    return {expression}\n"
USES_WORDS = {
    "wrap(a * b + 1)": True,
    "(a << 7 | a >> 25) & 0xFFFFFFFF": True,
    "a * 31 % 2**32": True,
    "wrap(a << 32) | b": True,
    "a * b": False,
    "a * b % 1000003": False,
    "a * b & -256": False,
    "x * a % 256": False,
    "(a + b) & 0xFF": False,
}


@pytest.fixture(scope="module")
def rewritten():
    text = "from intopy.runtime.integers import wrap\n"
    for number, expression in enumerate(USES_WORDS):
        text += HEADING.format(name=f"f{number}", expression=expression)
    package = parse_package("sample", {"__init__.py": b"", "m.py": text.encode()})
    use_words(package)
    functions = package.modules["sample.m"].tree.body[-len(USES_WORDS) :]
    return dict(zip(USES_WORDS, map(ast.unparse, functions), strict=True))


@pytest.mark.parametrize("expression", USES_WORDS)
def test_only_arithmetic_that_is_cut_uses_words(expression, rewritten):
    assert ("_intopy_bits" in rewritten[expression]) == USES_WORDS[expression]
