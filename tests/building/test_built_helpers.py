"""The helpers that a port calls are compiled with it, and give what they gave."""

import inspect

import pytest
from built_packages import build_files
from command_line import output_of

import intopy.ported

# The other names lead to Lua's runtime, of which there is only ever one.
HELPERS = {
    name: getattr(intopy.ported, name)
    for name in intopy.ported.__all__
    if not getattr(intopy.ported, name).__module__.startswith("intopy.runtime.lua.")
}
CALLS = """\
from intopy.ported import LuaError, PortError, ensure, format_number, item, offset
from intopy.ported import put, remainder, shift_left as left, sort, substring, wrap


def main() -> None:
    print(wrap(2**63), left(1, 63), remainder(-7, 2), substring("hello", 2, -2))
    print(format_number(1), format_number(1.0), format_number(1e100))
    items = [3, 1, 2]
    put(items, 4, 0)
    sort(items, lambda a, b: a < b)
    print(items, item(items, 2.0), item(items, 5), items[offset(1)])
    try:
        put(items, 9, 9)
    except PortError as error:
        print(error)
    try:
        ensure(items if len(items) > 9 else None, "too short")
    except LuaError as error:
        print(error)


if __name__ == "__main__":
    main()
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    files = {
        "amounts.py": "LIMITS = [3]",
        "calls.py": CALLS,
        "doubled.py": "from . import amounts\nDOUBLE = amounts.LIMITS[0] * 2",
        "every.py": f"from intopy.ported import {', '.join(HELPERS)}",
    }
    return build_files(tmp_path_factory.mktemp("helpers"), files)


def test_helpers_give_and_raise_the_same(built):
    expected = output_of(built.run_source("-m", "sample.calls"))
    assert expected.startswith(f"{-(2**63)} {-(2**63)} -1 ell\n1 1.0 1e+100\n")
    assert output_of(built.run("-m", "sample.calls")) == expected


def test_functions_are_compiled_and_classes_are_shared(built):
    text = f"""\
import intopy.ported, sample.every
for name in {list(HELPERS)}:
    if getattr(sample.every, name) is getattr(intopy.ported, name):
        print(name)"""
    classes = {name for name, value in HELPERS.items() if inspect.isclass(value)}
    shared = set(output_of(built.run("-c", text)).split())
    assert shared == classes - {"Cell"} | {"share_script"}


def test_a_top_level_may_read_the_inferred_variable_of_another_module(built):
    text = "from sample.doubled import DOUBLE; print(DOUBLE)"
    assert "sample/doubled.py" in built.report["compiled"]
    assert output_of(built.run("-c", text)) == "6\n"


def test_only_the_helpers_that_are_used_are_loaded(built):
    text = "import sys, sample.calls; print(*sys.modules)"
    loaded = output_of(built.run("-c", text)).split()
    assert "sample._intopy.sorting" in loaded
    assert {"sample._intopy.files", "intopy.ported"}.isdisjoint(loaded)
