"""What the border refuses, and what Python's side of it sees."""

import gc
import sys
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Protocol

import pytest
from command_line import output_of, python, write

import intopy.ported
from intopy.lua import LuaError, LuaRuntime, to_python
from intopy.ported import PortError
from intopy.runtime.lua import (
    Function,
    Table,
    Value,
    call,
    each_pair,
    false,
    length,
    spread,
    true,
)

FOLDER = Path(__file__).parent / "border"


class Tally:
    def total(self) -> int:
        return 0


# Collecting these tests must not load the border, which changes the default state.
def to_lua(*arguments):
    return intopy.ported.to_lua(*arguments)


def expect(*arguments):
    return intopy.ported.expect(*arguments)


@pytest.fixture
def values(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return __import__("typed_values")


@pytest.fixture
def dynamic(monkeypatch):
    """Its functions as the rest of a port gets them, which convert nothing."""
    monkeypatch.syspath_prepend(FOLDER)
    return SimpleNamespace(**vars(__import__("dynamic_parts")))


@pytest.fixture
def lua(values, dynamic):
    """Runs code in which `v` is `typed_values`, and `a` and `b` are the arguments."""

    def run(code, *arguments):
        chunk = call(dynamic._ENV["load"], to_lua(f"local v, a, b = ... {code}"))
        results = spread(chunk(to_lua(values), *arguments))
        return results[0] if len(results) == 1 else results

    return run


REFUSED = [
    "v.list(2)[1] = 'x'",
    "v.list(2)[1] = 1.0",
    "v.list(2)[1] = true",
    "v.list(3)[2] = nil",
    "v.list(2)[4] = 1",
    "v.list(2)[0] = 1",
    "v.list(2).n = 2",
    "table.insert(v.list(2), 'x')",
    "rawset(v.list(2), 1, {})",
    "v.flags()[1] = 1",
    "v.by_name()[1] = 1",
    "v.by_name().a = 'x'",
    "v.by_anything()[true] = 1",
    "v.numbers_seen()[3] = false",
    "v.shop().place[1] = 9",
    "v.shop().items[1] = {name = 'x'}",
    "v.shop().items[1] = {name = 'x', count = 1, sold = true, other = 1}",
    "v.item().count = nil",
    "v.item().colour = 'red'",
    "v.item().from_ = 'x'",
    "v.Square:new(1).area = print",
    "v.Square.area = print",
    "v.Shape.sides = 9",
    "v.total = print",
    "v.added = 1",
    "setmetatable(v.list(1), {__index = {}})",
    "setmetatable(v.list(1), {__mode = 'v'})",
    "setmetatable(v.Square:new(1), nil)",
    "setmetatable(v.Square, {})",
    "setmetatable({colour = 'red'}, v.Square)",
    "local m = {} setmetatable(v.list(1), m) m.__len = print",
    "getmetatable(v.Square).__index = {}",
    "setmetatable({}, v.Square):area()",
    "v.Square.area {side = 1}",
    "v.Square.area(v.Vector(1, 1))",
    "v.total()",
    "v.total {1, nil, 3}",
    "v.total {1, x = 1}",
    "v.total(v.words())",
    "v.total(setmetatable({}, {__index = {1}}))",
    "v.divide('7')",
    "v.divide(7, 0)",
    "v.apply(function() return 1, true end, 1)",
    "v.apply(setmetatable({}, {__call = print}), 1)",
    "local t = {1, 2} for _ in pairs(t) do v.push(t, 3) end",
    "local t = {3, 1, 2} table.sort(t, function(x, y) v.total(t) return x < y end)",
]


@pytest.mark.parametrize("code", REFUSED)
def test_what_breaks_a_type_is_refused_past_any_pcall(code, lua):
    with pytest.raises(PortError):
        lua(f"return pcall(coroutine.wrap(function() {code} end))")


def test_a_refusal_names_the_place_and_the_types(lua):
    message = "argument 1 of names: field 'count' of Item: expected int, got 'one'"
    with pytest.raises(PortError, match=message):
        lua("v.names {{name = 'x', count = 'one', sold = true}}")


def test_a_failed_conversion_changes_no_table(lua):
    table = lua("return {{1}, {2}, {'x'}}")
    with pytest.raises(PortError):
        expect(table, list[list[int]])
    assert lua("rawset(a[1], 'k', 'v') return a[1].k, a[3][1]", table) == ("v", "x")


def test_a_failed_function_runs_once_from_optimised_code(lua):
    calls = []

    def broken() -> int:
        calls.append(1)
        raise TypeError("its own fault")

    with pytest.raises(PortError, match="its own fault") as caught:
        lua("local function f(g) return g() + 1 end return f(a)", to_lua(broken))
    assert calls == [1] and type(caught.value.__cause__) is TypeError


@pytest.mark.parametrize(
    ("value", "declared", "wanted"),
    [
        (1, int, 1),
        (1, float, 1),
        (None, int | None, None),
        (false, bool, False),
        (true, int | bool, True),
        ("\xc3\xa9\xff", str, "é\udcff"),
        ("\xc3\xa9", Value, "\xc3\xa9"),
        (true, Value, true),
    ],
)
def test_scalars_keep_their_kind(value, declared, wanted):
    found = expect(value, declared)
    assert (found, type(found)) == (wanted, type(wanted))
    assert to_lua(found, declared) == value


@pytest.mark.parametrize(
    ("value", "declared"),
    [(1.0, int), (true, int), (0, bool), (None, str), (1, str)],
)
def test_scalars_are_not_coerced(value, declared):
    with pytest.raises(PortError):
        expect(value, declared)


def test_a_key_of_another_type_is_absent(lua):
    as_key, table = intopy.ported.as_key, lua("return {}")
    keys = (1, 1.0, 1.5, true, "1", table)
    assert [as_key(it, int) for it in keys] == [1, 1, None, None, None, None]
    assert as_key(table, Table) is table and as_key(table, list[int]) is None


@pytest.mark.parametrize("value", [2**63, range(3), "\ud800"])
def test_some_values_have_no_form_in_lua(value):
    with pytest.raises(PortError):
        to_lua(value)


@pytest.mark.parametrize(
    ("code", "declared", "wanted"),
    [
        ("{1, nil, 3}", list[int | None], [1, None, 3]),
        ("{1, 'é'}", tuple[int, str, int | None], (1, "é", None)),
        ("{1, 2}", tuple[int, ...], (1, 2)),
        ("{1, 2}", deque[int], deque([1, 2])),
        ("{a = true}", set[str], {"a"}),
        ("{[2] = {}, [2.5] = {1}}", dict[float, list[int]], {2: [], 2.5: [1]}),
        ("{a = 1}", list[int] | dict[str, int], {"a": 1}),
        ("{true, 'é'}", list[Value], [true, "\xc3\xa9"]),
    ],
)
def test_a_table_becomes_the_declared_container(code, declared, wanted, lua):
    table = lua(f"return {code}")
    found = expect(table, declared)
    assert found == wanted
    assert expect(table, declared) is found and to_lua(found) is table
    assert expect(table, Table) is table


def test_byte_mode_converts_no_string(lua):
    from intopy.ported import byte_strings

    def fail(text: str) -> None:
        raise LuaError(text)

    strings = ["\xff\xc3\xa9"]
    table = byte_strings.to_lua(strings, list[str])
    assert lua("a[2] = 'é' return #a[1]", table) == 3
    assert strings[1] == byte_strings.expect("\xc3\xa9", str) == "\xc3\xa9"
    assert lua(r"return pcall(a, '\255')", byte_strings.to_lua(fail)) == (false, "\xff")
    with pytest.raises(PortError):
        byte_strings.to_lua("€")


def test_an_undeclared_attribute_takes_only_its_own_type(lua):
    class Counter:
        __lua_names__ = {"len_": "len"}

        def __init__(self):
            self.len_, self.class_, self.items, self.__hidden = 1, "é", [1], 2

        @property
        def double(self):
            return 2 * self.len_

    counter = Counter()
    code = "a.len = 5 a.items[2] = 6 return a.double, #a.class, a.__hidden, a.len_"
    assert lua(code, to_lua(counter)) == (10, 2, 2, None)
    assert counter.items == [1, 6]
    for code in ("a.len = 'x'", "a.len = nil", "a.items[1] = 'x'", "a.double = 1"):
        with pytest.raises(PortError):
            lua(code, to_lua(counter))


def test_several_bases_are_searched_in_pythons_order(lua):
    class Base:
        first = second = "base"

    class Left(Base):
        pass

    class Right(Base):
        second = "right"

    class Both(Left, Right):
        __lua_new__ = "()"

    assert lua("return a().first, a().second", to_lua(Both)) == ("base", "right")


def test_lua_sees_no_stub_but_any_method_that_raises(lua):
    class Base:
        __lua_stubs__ = "area"

        def area(self) -> int:
            raise NotImplementedError

        def name(self) -> str:
            raise NotImplementedError

    assert lua("return a.area, type(a.name)", to_lua(Base())) == (None, "function")


def test_a_protocol_admits_any_object_with_its_members(values):
    class HasArea(Protocol):
        def area(self) -> float: ...

    square = values.Square(2)
    assert expect(to_lua(square), HasArea) is square
    with pytest.raises(PortError):
        expect(to_lua(values.Vector(1, 1)), HasArea)


def test_a_declared_type_completes_a_lambda_or_an_iterator(lua):
    shout = to_lua(lambda text, times=2: text * times, Callable[[str, int], str])
    assert lua("return a('x'), a('x', 3, 'surplus')", shout) == ("xx", "xxx")
    with pytest.raises(PortError):
        lua("a(1)", shout)
    assert (
        lua("return a(2, 'surplus')", to_lua(partial(pow, 3), Callable[[int], int]))
        == 9
    )
    rows = to_lua(enumerate("ab"), Iterator[tuple[int, str]])
    assert lua("a() return a()", rows) == (1, "b")
    pairs = expect(
        lua("return function() return ipairs {7} end"),
        Callable[[], Iterator[tuple[int, int]]],
    )
    assert list(pairs()) == [(1, 7)]


def test_a_method_checks_its_receiver_even_apart_from_its_class(lua):
    with pytest.raises(PortError, match="expected Tally"):
        lua("a {}", to_lua(Tally.total))


def test_only_a_constructor_that_takes_the_class_makes_a_subclass(lua):
    class Base:
        __lua_new__ = ".make :new"

    class Derived(Base):
        pass

    made = lua("return a.make(), a:new()", to_lua(Derived))
    assert [type(expect(it, Base)) for it in made] == [Base, Derived]


def test_a_dynamic_function_is_not_wrapped(dynamic, lua):
    assert to_lua(dynamic.refuse) is dynamic.refuse
    assert lua("return a.refuse", to_lua(dynamic)) is dynamic.refuse
    assert expect(dynamic.refuse, Function) is dynamic.refuse


def test_a_stand_in_keeps_nothing_alive(lua):
    @dataclass(eq=False)
    class Part:
        size: int

    gc.disable()
    try:
        part = Part(1)
        watched, parts = weakref.ref(part), {"a": [part]}
        code = "for _, it in pairs(a) do return next(a, _), it[1].size end"
        assert lua(code, to_lua(parts, dict[str, list[Part]])) == (None, 1)
        del part, parts
        assert watched() is None
    finally:
        gc.enable()


def test_labelled_tables_are_dropped_in_time(lua):
    class Sentinel:
        pass

    label, alive = lua("return {}"), weakref.WeakSet()
    labelled = lua("return function(t, m) setmetatable(t, m) end")
    kept = [1]
    labelled(to_lua(kept), label)
    for _ in range(1000):
        items = [Sentinel()]
        alive.add(items[0])
        labelled(to_lua(items), label)
    assert len(alive) < 200
    assert lua("return getmetatable(a)", to_lua(kept)) is label


def test_python_passes_plain_values_and_uses_what_comes_back(dynamic):
    assert dynamic.encode([1, {"é": True}, ("x", 2.5)]) == '[1,{"é":true},["x",2.5]]'
    found = dynamic.decode('{"é": [true, 2, "ü"]}')
    assert found["é"][1] is True and len(found["é"]) == 3
    assert to_python(found) == {"é": [True, 2, "ü"]}
    found["é"] = added = [5]
    added.append(6)
    assert found["é"] is added and dynamic.encode(found) == '{"é":[5,6]}'


def test_a_plain_list_keeps_the_type_that_typed_code_took_it_for(lua):
    numbers = [1, 2]
    table = to_lua(numbers)
    assert lua("a[3] = 3 return v.total(a)", table) == 6
    with pytest.raises(PortError):
        lua("a[1] = 'x'", table)
    mixed = [1, True]
    with pytest.raises(PortError):
        lua("v.total(a)", to_lua(mixed))


def test_an_error_in_dynamic_code_gives_pythons_line(dynamic, lua):
    assert dynamic.width(lua("return {}")) is None
    line = dynamic.width.__code__.co_firstlineno + 1
    message = f"dynamic_parts.py:{line}: attempt to index a nil value"
    with pytest.raises(LuaError, match=message):
        dynamic.width(None)


def test_a_raise_in_a_dynamic_function_is_lua_error(dynamic, lua):
    assert lua("return pcall(a)", dynamic.refuse) == (false, "refus\xc3\xa9")
    assert dynamic.caught(dynamic.refuse) == "refus\xc3\xa9"
    with pytest.raises(LuaError) as caught:
        lua("a()", dynamic.refuse)
    assert caught.value.value == str(caught.value) == "refusé"


def test_tail_calls_need_no_map_and_never_leave_a_try(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    dynamic = SimpleNamespace(**vars(__import__("tail_calls")))
    assert dynamic.count_down(20 * sys.getrecursionlimit()) == "done"
    assert [dynamic.retry(90) for _ in range(70)] == [0] * 70


def test_a_metamethods_nil_is_stored_with_no_map(dynamic, lua):
    nothing = lua("return setmetatable({}, {__add = function() end})")
    box = lua("return setmetatable({from_below = 1}, {__index = {from_below = 2}})")
    counts = {"from_below": 1}
    dynamic.bump(box, nothing)
    dynamic.bump(to_lua(counts, dict[str, int]), nothing)
    assert lua("return a.from_below, next(a)", box) == (2, None) and counts == {}


def test_a_modules_variables_are_never_collected(dynamic, lua):
    weak = lua("return setmetatable({a}, {__mode = 'v'})", dynamic.kept)
    code = "a[2] = {} collectgarbage() collectgarbage() return a[1].name, a[2]"
    assert lua(code, weak, dynamic.refuse) == ("kept", None)


def test_a_busy_runtime_leaves_a_port_its_own_state(dynamic):
    runtime = LuaRuntime()
    double = runtime.eval("function(n) return 2 * n end")
    assert sum(map(double, range(100))) == 9900
    assert dynamic.width(dynamic.new_table()) is None
    assert dynamic.encode([1]) == "[1]"
    assert runtime.eval("package.loaded.dkjson") is None


def test_the_typed_helpers_load_no_runtime():
    program = (
        "import sys, intopy.ported; from intopy.lua import LuaError;"
        "print(*(it for it in sys.modules if it.startswith('intopy.runtime.lua')))"
    )
    assert output_of(python("-c", program)).split() == []


def test_an_uncaught_error_ends_a_program_as_it_does_in_lua():
    program = (
        "from intopy.ported import LuaError\n"
        "from intopy.runtime.lua.ported_package import run_main\n"
        "def main():\n    print('before')\n    raise LuaError('refusé')\n"
        "run_main(main, 'main.lua')"
    )
    status, output, errors = python("-X", "utf8", "-c", program)
    assert (status, output, errors.splitlines()[0]) == (1, "before\n", "intopy: refusé")


def test_a_programs_top_level_and_its_imports_have_arg(workspace):
    heading = (
        "from intopy.ported import open_module\n"
        "from intopy.runtime.lua.ported_package import run_main\n"
    )
    options = "arg = open_module().arg\nfirst, arg[1] = arg[1], 'taken'"
    main = (
        "from .options import first\n_ENV = open_module()\n"
        "run_main(lambda: print(first, _ENV.arg[1], _ENV.arg[0]), 'my-tool.lua')"
    )
    write({"pack/options.py": heading + options, "pack/my_tool.py": heading + main})
    assert output_of(python("-m", "pack.my_tool", "-v")) == "-v taken my-tool.lua\n"
    program = "from pack import options"
    write({"pack/options.py": heading + "print(open_module().arg)"})
    assert output_of(python("-B", "-c", program, "-v")) == "None\n"


def test_a_dict_of_booleans_has_no_key_1():
    table = to_lua({True: 5}, dict[bool, int])

    assert (length(table), [*each_pair(table)]) == (0, [(true, 5)])
