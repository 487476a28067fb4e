"""Each rewrite for speed fires where it should, and only there.

`differences/faster_forms.py` compares their results, compiled.
"""

import ast
import builtins
import dataclasses
import re
import sys
from pathlib import Path
from types import ModuleType

import mypyc
import pytest

from intopy.host.building.native import fast_paths
from intopy.host.building.package import parse_package
from intopy.host.building.rewrites.speed.builtin_calls import simplify_builtin_calls
from intopy.host.building.rewrites.speed.formats import split_formats
from intopy.host.building.rewrites.speed.records import compile_initialisers
from intopy.host.building.rewrites.speed.searches import look_for_marks
from intopy.host.building.rewrites.speed.typing_imports import hide_typing_imports

RECORD = """\
from dataclasses import dataclass, field
@dataclass(slots=True, eq=False)
class Point:
    x: int
    later: str = field(init=False, repr=False)
    limit: float = -1e999
    label: 'str | None' = None
"""


def rewritten(text, *rewrites):
    package = parse_package("sample", {"__init__.py": b"", "m.py": text.encode()})
    for rewrite in rewrites:
        rewrite(package)
    return ast.unparse(ast.fix_missing_locations(package.modules["sample.m"].tree))


@pytest.mark.parametrize("start", ["", "from __future__ import annotations\n"])
def test_a_deferred_dataclass_is_one_when_asked(start, monkeypatch):
    def seen(text):
        module = ModuleType("m")
        monkeypatch.setitem(sys.modules, "m", module)
        exec(text, vars(module))
        point = module.Point(1)
        return (
            repr(point),
            repr(dataclasses.replace(point, label="a")),
            hasattr(point, "later"),
            [(it.name, it.type, it.default) for it in dataclasses.fields(point)],
            module.Point.__match_args__,
            point == module.Point(1),
        )

    text = rewritten(start + RECORD, compile_initialisers)
    assert "from dataclasses" not in text and "def __init__" in text
    assert seen(text) == seen(start + RECORD)


@pytest.mark.parametrize(
    "text",
    [
        RECORD.replace("(slots=True, eq=False)", ""),
        RECORD + "class Wider(Point): pass",
        RECORD + "from dataclasses import asdict",
        RECORD + "match 1:\n    case Point(x): pass",
    ],
)
def test_a_dataclass_that_is_used_as_one_stays_one(text):
    text = rewritten(text, compile_initialisers)
    assert "@dataclass" in text and "def __init__" in text


@pytest.mark.parametrize(
    "text",
    [
        RECORD.replace("eq=False", "frozen=True"),
        RECORD.replace("eq=False", "kw_only=True"),
        RECORD.replace("Point:", "Point(Base):"),
        RECORD.replace("from dataclasses", "from other"),
        RECORD + "    def __post_init__(self): pass",
        RECORD + "    items: list = field(default_factory=list)",
        RECORD + "    count: ClassVar[int] = 0",
    ],
)
def test_an_unusual_initialiser_is_left_to_dataclasses(text):
    assert "def __init__" not in rewritten(text, compile_initialisers)


def test_typed_rewrites():
    changed = {
        "min(a, b, 3)": "min(min(a, b), 3)",
        "for i, c in enumerate('ab', 1): pass": "enumerate('ab'):",
        "for i in range(a, 9, b): pass": "range(_intopy_range_length(",
        "_TAG.search(s)": "if '<' in (_intopy_text := s) else None",
        "_MARK.sub('', s)": "if _intopy_has_mark((_intopy_text := s), '000",
        "f'{a:02}'": "_intopy_pad(a, '02', 2, '0')",
        "f'{a} {a / b:.2f}'": "[f'{a} ', _intopy_format(a / b, '.2f')]",
    }
    kept = [
        "max(a, b, 0.5)",
        "_TAG.match(s)",
        "_TAG.search(s, 1)",
        "_TAG.sub(str(a), s)",
        "_START.search(s)",
        "_CASELESS.search(s)",
        "f'{a} {b!r:4} {a:{b}}'",
        "max(a, b, 3, key=abs)",
        "for pair in enumerate('ab', 1):",
        "for i in range(a, b, -2):",
        "for i in range(1, 9, *[a]):",
    ]
    lines = [*changed, *(line + " pass" * line.endswith(":") for line in kept)]
    source = "\n    ".join(["def f(a: int, b: int, s: str) -> None:", *lines])
    source += "\ndef g(min: type[zip[int]]) -> None: min(1, 2, 3)"
    patterns = {"TAG": "a?(<)+", "MARK": "[<-?]", "START": "^<", "CASELESS": "(?i)<"}
    source += "\nimport re"
    source += "".join(f"\n_{it} = re.compile({patterns[it]!r})" for it in patterns)
    rewrites = simplify_builtin_calls, split_formats, look_for_marks
    text = rewritten(source, *rewrites)
    expected = [*changed.values(), *kept, "min(1, 2, 3)"]
    assert [part for part in expected if part not in text] == []


@pytest.mark.parametrize(
    "text, is_imported",
    [
        ("from typing import TYPE_CHECKING\nassert not TYPE_CHECKING", False),
        ("from typing import Any as _intopy_Any\nx: '_intopy_Any' = 1", False),
        ("from typing import Any as _intopy_Any\nx = list[_intopy_Any]", True),
        ("from typing import Any\nx: Any = 1", True),
    ],
)
def test_typing_is_imported_only_for_the_users_names(text, is_imported):
    code = compile(rewritten(text, hide_typing_imports), "m", "exec")
    imported = []

    def record(name, *rest):
        imported.append(name)
        return __import__(name, *rest)

    exec(code, {"__builtins__": vars(builtins) | {"__import__": record}})
    assert imported == ["typing"] * is_imported


def test_mypyc_still_writes_what_the_fast_paths_replace():
    root = Path(mypyc.__file__).parent
    folders = "codegen", "irbuild", "lower", "primitives"
    paths = [path for folder in folders for path in (root / folder).glob("*.py")]
    source = "".join(path.read_text("utf-8") for path in paths)
    names = re.findall(r"^#define (C?Py\w+)", fast_paths.header(), re.MULTILINE)
    assert len(names) > 30
    assert [it for it in [*names, *fast_paths.UNNAMED] if it not in source] == []
