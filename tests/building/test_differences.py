"""Where mypyc differs from Python, a build does not.

Each function named `case_...` in the package `differences` must give the same, or raise
the same kind of exception, built and interpreted.
"""

import ast
import json
from pathlib import Path

from built_packages import build
from command_line import output_of

SOURCE = Path(__file__).with_name("differences")
CASES = [
    f"{path.stem}.{node.name}"
    for path in sorted(SOURCE.glob("*.py"))
    for node in ast.parse(path.read_bytes()).body
    if isinstance(node, ast.FunctionDef) and node.name.startswith("case_")
]
MODULES = sorted({case.partition(".")[0] for case in CASES})
# No rewrite would mend these, and the last of them are there to be interpreted.
INTERPRETED = ["cleanup.py", "patterns.py", "privacy.py", "scopes.py", "tuples.py"]
INTERPRETED += "assigning.py", "dispatching.py", "hiding.py", "importing.py"
INTERPRETED += "patched.py", "replaced.py", "interpreted.py"
OUTSIDE = """
import copy, pickle, weakref
from differences.objects import Shop, Stride

class Long(Stride):
    length, limit = 5, 9
    def turns(self):
        return 3

class Longer(Long):
    length = 7

stride, shop = Stride(), Shop()
print([it().distance() for it in (Stride, Long, Longer)], Stride.length, Long().length)
print(pickle.loads(pickle.dumps(stride)).distance(), copy.deepcopy(shop).where())
print(weakref.ref(stride)() is stride, copy.copy(Long()).distance())
"""


def test_each_case_gives_the_same(tmp_path):
    built = build(SOURCE, tmp_path, interpreted=INTERPRETED)
    expected, actual = (
        json.loads(output_of(run("-m", "differences", *MODULES)))
        for run in (built.run_source, built.run)
    )
    assert list(expected) == CASES
    assert actual == expected
    outside = "-c", OUTSIDE
    assert output_of(built.run(*outside)) == output_of(built.run_source(*outside))
