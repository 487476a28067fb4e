"""Builds a parser from pegen's `data/python.gram`, and compares it with two others.

    python bench/grammar/python_grammar.py PEGEN_CHECKOUT [--files N] [--timed N]

Its trees are compared with those of `ast.parse` on the standard library, and its speed
with that of the parser which pegen generates from the same grammar.
"""

import argparse
import ast
import io
import subprocess
import sys
import sysconfig
import tempfile
import time
import tokenize
import warnings
from importlib import import_module
from pathlib import Path

import intopy

# The grammar's own header is written against pegen's base class. This supplies the
# members of that class which it uses, and leaves every rule and action as it is.
HEADER = '''
@header """
from intopy.runtime.grammar import Parser


class Parser(Parser):
    COLUMNS_IN_BYTES = True

    def __init__(self, text, verbose):
        super().__init__(text)
        self._tokenizer = self
        self._lines = text.splitlines(keepends=True)

    def diagnose(self):
        return self.furthest_token()

    peek = diagnose

    def get_lines(self, numbers):
        return self._lines[numbers[0] - 1 : numbers[-1]]

    @property
    def in_recursive_rule(self):
        frame, outermost = sys._getframe(), ("rule_bitwise_or", "rule_t_primary")
        while frame and frame.f_code.co_name not in outermost:
            frame = frame.f_back
        return frame is not None
"""
'''


def adapted(grammar: str) -> str:
    return HEADER + grammar.replace("from pegen.tokenizer import Tokenizer\n", "", 1)


def standard_library(count: int) -> list[tuple[Path, str]]:
    """The first files in order of name, with no choosing among them."""
    root = Path(sysconfig.get_path("stdlib"))
    files = []
    for path in sorted(root.glob("*.py"))[:count]:
        with tokenize.open(path) as file:
            files.append((path, file.read()))
    return files


def compare_trees(ours, files) -> None:
    differing = []
    for path, text in files:
        expected = ast.dump(ast.parse(text), include_attributes=True)
        try:
            if ast.dump(ours.parse(text), include_attributes=True) != expected:
                differing.append(f"{path.name} (ASCII: {text.isascii()})")
        except Exception as error:
            differing.append(f"{path.name} ({type(error).__name__})")
    print(f"{len(files) - len(differing)} of {len(files)} trees equal ast.parse's")
    print("differing:", ", ".join(differing[:20]) or "none")
    try:
        ours.parse("def f():\npass\n")
    except SyntaxError as error:
        print("a function with no body:", error.msg)


def compare_speed(ours, theirs, files) -> None:
    totals = {"intopy": 0.0, "pegen": 0.0}
    parsers = {"intopy": ours.parse, "pegen": lambda t: theirs.parse_string(t, "exec")}
    for _, text in files:
        for name, parse in parsers.items():
            start = time.process_time()
            parse(text)
            totals[name] += time.process_time() - start
    lines = sum(len(io.StringIO(text).readlines()) for _, text in files)
    for name, seconds in totals.items():
        print(f"{name}: {lines / seconds:,.0f} lines/s over {lines:,} lines")
    print(f"ratio: {totals['pegen'] / totals['intopy']:.1f}")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("pegen", type=Path, help="a checkout of we-like-parsers/pegen")
    options.add_argument("--files", type=int, default=1000, help="how many to compare")
    options.add_argument("--timed", type=int, default=30, help="how many to time")
    given = options.parse_args()
    grammar = given.pegen / "data" / "python.gram"
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        sys.path[:0] = [folder, str(given.pegen / "src")]
        text = intopy.transpile(adapted(grammar.read_text()), "grammar")
        Path(folder, "ours.py").write_text(text)
        ours = import_module("ours")
        compare_trees(ours, standard_library(given.files))
        if given.timed:
            command = [
                "-m",
                "pegen",
                "-q",
                grammar.resolve(),
                "-o",
                f"{folder}/peer.py",
            ]
            subprocess.run([sys.executable, *command], cwd=sys.path[1], check=True)
            compare_speed(ours, import_module("peer"), standard_library(given.timed))


if __name__ == "__main__":
    main()
