"""The long fuzzing runs: a sample of each passes, and a planted bug is caught."""

import fuzz
import pytest
from command_line import python
from dialects import DIALECTS, LUA_54
from mutated_sources import is_valid, mutant

from intopy import SourceError


@pytest.mark.parametrize(("mode", "count"), [("programs", 4), ("mutants", 300)])
def test_a_short_run_finds_nothing(mode, count, workspace):
    status, output, errors = python(fuzz.__file__, mode, str(count), "--seed", "101")
    assert (status, errors) == (0, ""), output
    assert f"{count} of {count} {mode}, 0 failed" in output
    assert not list(workspace.iterdir())


@pytest.mark.parametrize("version", sorted(DIALECTS.keys() - {"5.4"}))
@pytest.mark.parametrize(("mode", "count"), [("programs", 16), ("mutants", 30)])
def test_each_other_version_agrees_with_its_lua(mode, count, version, tmp_path):
    seeds = range(1, count + 1)
    _, reports = fuzz.run_batch(mode, tmp_path, seeds, DIALECTS[version])
    assert reports == []


def test_mutants_differ_and_at_least_half_are_valid():
    mutants = [mutant(seed) for seed in range(200)]
    assert len(set(mutants)) == 200
    assert 100 <= sum(map(is_valid, mutants)) <= 150
    assert mutants[7] == mutant(7)


def crash(*_):
    raise KeyError("planted")


def reject(*_):
    fuzz.registry.load("lua").parse(fuzz.registry.load("lua").read("p.lua", b"="))


@pytest.mark.parametrize(
    ("mode", "seed", "name", "replacement", "expected"),
    [
        (
            "programs",
            1,
            "our_log",
            lambda *_, **__: ["planted"],
            "entry 1 is 'planted', not",
        ),
        ("mutants", 2, "compiled", crash, "KeyError: 'planted'"),
        ("mutants", 2, "compiled", reject, SourceError.__name__),
        ("mutants", 2, "is_valid", lambda *_: False, "real Lua rejects this source"),
    ],
)
def test_a_failing_input_is_saved(
    mode, seed, name, replacement, expected, tmp_path, monkeypatch
):
    monkeypatch.setattr(fuzz, name, replacement)
    _, reports = fuzz.run_batch(mode, tmp_path, [seed])
    saved = tmp_path / f"{mode}-5.4-{seed}.lua"
    assert [report.partition(": ")[0] for report in reports] == [str(saved)]
    assert saved.read_bytes() == fuzz.MODES[mode][0](seed, LUA_54)
    assert expected in saved.with_suffix(".txt").read_text()
