"""A sample of the long run passes, and its judge lets no silent difference by."""

import fuzz_ports
import generated_projects
import pytest
from command_line import not_on_windows
from fuzz_ports import BOTH_FAILED, DIFFERENT, RAISED, SAME, Ending, verdict
from port_templates import QUICK_TRAPS

pytestmark = not_on_windows("has no fork")


def test_a_few_ports_give_luas_result_or_raise(tmp_path):
    batch = fuzz_ports.try_batch(tmp_path, range(2))
    assert batch.faults == []
    assert batch.verdicts[SAME] > batch.verdicts.total() / 2 > 10


def test_a_port_gives_the_same_when_built(tmp_path):
    batch = fuzz_ports.try_batch(tmp_path, [1], builds=True)
    assert batch.faults == []
    assert batch.verdicts[fuzz_ports.SAME_BUILT] == len(batch.runs())
    assert list(batch.built_modules) == ["compiled"]


def test_a_build_must_raise_the_same_kind_of_exception():
    def outcome(errors, status=1):
        return fuzz_ports.outcome(Ending(status, "1\n", errors))

    assert outcome("KeyError: one") == outcome("KeyError: other")
    assert outcome("KeyError: one") != outcome("TypeError: one")
    assert outcome("", status=-11) != outcome("")


def test_a_few_traps_need_no_demotion(tmp_path):
    batch = fuzz_ports.try_batch(tmp_path, [3, 4], fuzz_ports.Traps)
    assert (batch.faults, batch.demotions) == ([], {})
    assert batch.verdicts[SAME] > batch.verdicts[RAISED]


class QuickTraps(fuzz_ports.Traps):
    def modules(self):
        return [f"line_{seed}_integer" for seed in self.seeds]

    def runs(self):
        return [[name, "0"] for name in self.modules()]


def test_the_quick_traps_give_luas_result_or_raise(tmp_path):
    batch = fuzz_ports.try_batch(tmp_path, QUICK_TRAPS, QuickTraps)
    assert batch.faults == []
    assert batch.verdicts[SAME] > 2 * batch.verdicts[RAISED]


@pytest.mark.parametrize(
    ("lua", "port", "expected"),
    [
        ((0, "1\n2\n"), (0, "1\n2\n"), SAME),
        ((0, "1\n2\n"), (0, "1\n2.0\n"), DIFFERENT),
        ((0, "1\n2\n"), (0, "1\n"), DIFFERENT),
        ((0, "1\n2\n"), (1, "1\n"), RAISED),
        ((0, "1\n2\n"), (1, "3\n"), DIFFERENT),
        ((0, "1\n2\n"), (-14, "1\n"), DIFFERENT),
        ((1, "1\n"), (1, "1\n"), BOTH_FAILED),
        ((1, "1\n"), (0, "1\n"), DIFFERENT),
        ((1, "1\n"), (1, "1\n2\n"), DIFFERENT),
    ],
)
def test_verdicts(lua, port, expected):
    assert verdict(Ending(*lua, "error"), Ending(*port, "error")) == expected


def test_a_port_that_prints_something_else_is_a_fault(tmp_path):
    batch = fuzz_ports.Batch([0], tmp_path)
    batch.write()
    (tmp_path / "ported").mkdir()
    (tmp_path / "ported" / "main.py").write_text("print('planted')")
    batch.judge(["0.0", *generated_projects.RECORDED], Ending(0, "planted\n", ""))
    assert batch.verdicts == {DIFFERENT: 1}
    assert "'planted', not" in batch.faults[0]


def test_a_seed_always_gives_the_same_program():
    first, again, other = map(generated_projects.program, (1, 1, 2))
    assert first == again
    assert first["p1/rules.lua"] != other["p2/rules.lua"]
