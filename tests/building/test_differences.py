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
INTERPRETED += "promoting.py", "promoted.py", "updating.py"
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

from differences import outside

class Whole(outside.Animal):
    def legs(self):
        return super().legs() + 4

class Half(outside.Animal):
    pass

for cls in outside.Animal, Half, Whole, outside.Bird:
    try:
        print(cls().feet(), isinstance(cls(), outside.Plant))
    except TypeError as error:
        print(error)

class Folded(dict):
    def __contains__(self, key):
        return super().__contains__(key.lower())

class Tagged(list):
    tag = 1

print(outside.has(Folded(a=1), "A"), outside.pushed(Tagged()), outside.shown(True))
outside.Meter.unit, outside.Meter.note, outside.factor = "cm", "new", 3
outside.getpid, outside.unused = lambda: 7, None
print(outside.Meter().label(), outside.scaled(2), outside.process())
"""
# A build can't do these as Python does, so each must raise.
REFUSED = {
    "AttributeError": [
        "outside.double = abs",
        "del outside.double",
        "mock.patch('differences.outside.double').start()",
        "outside.sqrt = abs",
        "outside.os = None",
        "outside.len = abs",
        "outside.LIMIT = 1",
        "outside.Meter = None",
        "outside.Meter.read = abs",
        "mock.patch.object(outside.Meter, 'read').start()",
        "outside.Meter.start = 5",
        "outside.Meter.__eq__ = max",
        "outside.Bird.feet = abs",
        "outside.Square.area = abs",
        "objects.Stride.turns = abs",
        "type('Long', (objects.Stride,), {}).length = 5",
    ],
    "TypeError": [
        "outside.halves([1.0, 2])",
        "outside.half(1)",
        "outside.double(True)",
        "outside.double(HTTPStatus.OK)",
        "outside.swapped((True, 1))",
        "outside.swapped(namedtuple('Point', 'x y')(1, 2))",
        "outside.pushed(type('Log', (list,), {'append': print})())",
        "outside.loud(type('Quiet', (str,), {'upper': str.lower})())",
        "outside.added(type('Full', (set,), {'add': max})())",
    ],
}
TRYING = """
import sys
from collections import namedtuple
from http import HTTPStatus
from unittest import mock
from differences import objects, outside

for line in sys.argv[1:]:
    try:
        exec(line)
        print("allowed", line)
    except Exception as error:
        is_clear = "a build" in str(error) or "got tuple[bool, int]" in str(error)
        print(type(error).__name__ if is_clear else repr(error), line)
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
    refusals = [(kind, line) for kind, lines in REFUSED.items() for line in lines]
    tried = output_of(built.run("-c", TRYING, *(line for _, line in refusals)))
    assert tried.splitlines() == [" ".join(each) for each in refusals]
    # A class that a failed import leaves is freed, and this allocator checks how.
    failed = built.run("-X", "dev", "-c", "import differences.failing")
    assert failed[0] == 1 and failed[2].endswith("KeyError: 'setting'\n")
