"""Verification finds the smallest cause of each kind of fault.

The typed translation is replaced by one whose functions can be given faults.
"""

import ast
import random
from pathlib import Path

import pytest
from command_line import listing, not_under_wine, write

from intopy.emit.ports import Cause, Run, Unportable
from intopy.host.porting import bisecting, patterns, runs
from intopy.host.porting.bisecting import Budget, needed_causes
from intopy.host.porting.port import Request, port
from intopy.host.porting.verifying import Unmendable
from intopy.languages.lua.porting import driver
from intopy.languages.lua.porting.outcome import Outcome, TypedModule

NAMES = ["a", "b", "c", "d", "e", "f"]
LUA = "".join(f"local function {it}() print('{it}') end {it}()\n" for it in NAMES)
CAUSES = {
    name: Cause("main.lua", "function", line, line, line, name)
    for line, name in enumerate(NAMES, 1)
}


def port_with(monkeypatch, faults, check=lambda demoted: None):
    def translate_typed(project, record, demoted, setbacks):
        check(demoted)
        body = []
        for name, cause in CAUSES.items():
            code = f"print('{name}')"
            code = code if cause in demoted else faults.get(name, code)
            tree = ast.parse(f"def {name}() -> None:\n {code}\n{name}()")
            for node in ast.walk(tree):
                node.lineno, node.col_offset = cause.line, 1
            body += tree.body
        module = TypedModule(ast.Module(body, []))
        return Outcome({"main.lua": module}, list(CAUSES.values()))

    monkeypatch.setattr(driver, "translate_typed", translate_typed)
    write({"main.lua": LUA})
    report = port(Request(Path("main.lua"), Path("out"), [Run("main.lua")]))
    return report.modules["main.lua"][1], {it.line: it.reason for it in report.findings}


@not_under_wine
def test_each_fault_demotes_only_its_own_function(workspace, monkeypatch):
    def refuse(demoted):
        if CAUSES["e"] not in demoted:
            raise Unportable(CAUSES["e"], "it is too odd")

    faults = {"a": "print('a', end=1)", "b": "print(int('b'))", "d": "print('D')"}
    faults["c"] = "print('c' if 1 + 1 is not None else '')"
    form, reasons = port_with(monkeypatch, faults, refuse)

    assert form == "typed"
    assert reasons.keys() == {1, 2, 3, 4, 5}
    assert reasons[1].startswith("function a stays dynamic: mypy objects")
    assert "`main.lua` raised ValueError" in reasons[2]
    assert "Python objects" in reasons[3]
    assert reasons[4].endswith("`main.lua` differed: line 4 of its output is 'D'")
    assert reasons[5].endswith("it is too odd")


@not_under_wine
def test_arithmetic_that_raises_in_python_alone_demotes_only_its_line(workspace):
    lua = """local function slope(rise, run) return rise / run end
        local function half(x) return x / 2 end
        local function is_real(x) return math.sqrt(x) == x ^ 0.5 end
        print(slope(1.5, 0.0), half(3.0), is_real(4.0), is_real(-4.0))"""
    write({"main.lua": lua})

    report = port(Request(Path("main.lua"), Path("out"), [Run("main.lua")]))

    assert report.modules["main.lua"][1] == "typed"
    assert {it.line for it in report.findings} == {1, 3}
    assert (
        "def slope(rise: float, run: float) -> float:"
        in Path("out/main.py").read_text()
    )
    # From lua5.4.
    ended = runs.run_module(workspace, "out.main", [], workspace, 60)
    assert ended.output == "inf\t1.5\ttrue\tfalse\n"


@not_under_wine
def test_a_large_project_has_no_round_for_each_such_line(workspace, monkeypatch):
    monkeypatch.setattr(bisecting, "_MOST_TRIALS", 4)
    write({"main.lua": "local zero = 0.0\n" + "print(math.log(zero))\n" * 30})

    report = port(Request(Path("main.lua"), Path("out"), [Run("main.lua")]))

    assert report.modules["main.lua"][1] == "typed"


@not_under_wine
def test_a_bug_in_the_translation_leaves_the_module_exact(workspace, monkeypatch):
    form, reasons = port_with(monkeypatch, {}, lambda demoted: {}["oops"])

    assert form == "exact"
    assert "intopy failed to translate it (KeyError: 'oops')" in reasons[1]


@not_under_wine
def test_a_difference_that_remains_fails_and_writes_nothing(workspace, monkeypatch):
    write({"main.lua": "print(os.getenv('PYTHON_COLORS'))"})
    monkeypatch.delenv("PYTHON_COLORS", raising=False)

    with pytest.raises(Unmendable, match="line 1 of its output is '0'") as caught:
        port(Request(Path("main.lua"), Path("out"), [Run("main.lua")]))

    assert caught.value.details.endswith("-nil\n+0")
    assert listing(".") == ["main.lua"]


def test_a_port_that_loops_is_stopped(workspace):
    write({"loop.py": "print('a', flush=True)\nwhile True: pass"})
    ended = runs.run_module(workspace, "loop", [], workspace, 0.3)
    difference = runs.Expectation("a\n", "", frozenset([0])).difference(ended)
    assert difference.summary == "it did not end in time"


@pytest.mark.parametrize("seed", range(20))
def test_bisecting_finds_just_what_is_needed(seed):
    chance = random.Random(seed)
    causes = [Cause("a.lua", "function", at) for at in range(1000)]
    faulty = set(chance.sample(causes, chance.randint(1, 3)))
    trials = []

    def mends(demoted):
        trials.append(demoted)
        return faulty <= set(demoted)

    assert set(needed_causes(causes, mends, Budget(1))) == faulty
    assert len(trials) <= 11 * len(faulty)


def test_bisecting_finds_a_suspect_in_few_trials():
    causes = [Cause("a.lua", "function", at) for at in range(1000)]
    trials = []

    def mends(demoted):
        trials.append(demoted)
        return causes[2] in demoted

    assert needed_causes(causes, mends, Budget(1), causes[:4]) == [causes[2]]
    assert len(trials) == 4


def test_bisecting_says_when_nothing_mends():
    assert needed_causes(list(CAUSES.values()), lambda _: False, Budget(1)) is None


def test_bisecting_a_large_project_stops_with_a_set_that_mends():
    causes = [Cause(f"{at:03}.lua", "module") for at in range(200)]
    faulty, budget = set(causes[:100:5]), Budget(lines=60_000)

    def mends(demoted):
        budget.trials += 1
        return faulty <= set(demoted)

    assert faulty <= set(needed_causes(causes, mends, budget)) <= set(causes[:100])
    assert budget.trials <= 15


@not_under_wine
def test_refusals_without_end_leave_the_module_exact(workspace, monkeypatch):
    monkeypatch.setattr(bisecting, "_MOST_TRIALS", 1)
    drafts = []

    def refuse(demoted):
        drafts.append(demoted)
        raise Unportable(Cause("main.lua", "table", len(drafts)), "it is too odd")

    assert port_with(monkeypatch, {}, refuse)[0] == "exact"
    assert len(drafts) <= 15


@not_under_wine
def test_a_message_with_a_python_line_is_blamed_on_a_module_at_once(workspace):
    lua = "".join(f"local function f{at}(t) return t end f{at}({{}})\n" for at in NAMES)
    lua += "local function fail() error('two\\nlines', 2) end\n"
    lua += "print(pcall(function() fail() end))\nprint(pcall(function() fail() end))"
    write({"main.lua": lua})
    steps = []

    request = Request(
        Path("main.lua"), Path("out"), [Run("main.lua")], show=steps.append
    )

    assert port(request).modules["main.lua"][1] == "exact"
    assert steps.count("seeking the cause: translating") == 1


@pytest.mark.parametrize(
    ("samples", "pattern", "accepted", "refused"),
    [
        (["a 1\n", "a 1\n"], "a 1\n", "a 1\n", "a 1"),
        (["<?text?>", "<?text?>"], "<??>text?>", "<?text?>", "a"),
        (["5 in  0.1 s", "5 in 12.3 s"], "5 in <?number?> s", "5 in 9 s", "6 in 9 s"),
        (
            ["table: 0x00000000aa 1", "table: 0x00000000bb 1"],
            "table: <?address?> 1",
            "table: 0x1f 1",
            "table: 0x1f 2",
        ),
        (["on Mon 4 ok", "on Sat 9 ok"], "on <?text?> ok", "on Fri ok", "on Fri bad"),
        (["a\nb\n", "b\na\n"], "<?any order?>\na\nb\n", "b\na\n", "a\na\n"),
        (["a\n.\nz", "a\n.\n.\nz"], "a\n.\n<?lines?>\nz", "a\n.\n?\n!\nz", "a\n.\ny"),
    ],
)
def test_only_what_is_stable_is_compared(samples, pattern, accepted, refused):
    assert patterns.pattern_of(samples) == pattern
    assert patterns.matches(pattern, accepted)
    assert not patterns.matches(pattern, refused)


@pytest.mark.parametrize("seed", range(5))
def test_a_pattern_matches_its_samples_and_keeps_their_first_line(seed):
    chance = random.Random(seed)
    pieces = ["a", "b", " ", "1", "2.5", "-", "\n", "\n", "<?", "?>", "x: 0x0000000a"]
    for _ in range(200):
        tails = (chance.choices(pieces, k=chance.randint(0, 8)) for _ in range(3))
        samples = ["first\n" + "".join(tail) for tail in tails]
        pattern = patterns.pattern_of(samples)
        assert all(patterns.matches(pattern, each) for each in samples), samples
        assert not patterns.matches(pattern, "other" + samples[0][5:]), samples
