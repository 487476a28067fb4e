"""Failed speculation leaves no trace: each metamethod runs once, in Lua's order."""

import pytest
from comparing import our_log, real_log
from generated_speculation import program

from intopy.languages.lua.emitters.fast import operands


def agree(seed, form, folder, **options):
    text, role = program(seed, **options), ("main", "library")[seed % 2]
    assert our_log(text, role, form, folder) == real_log(text)


@pytest.mark.parametrize("seed", range(6))
def test_statements_over_logging_operands(seed, tmp_path):
    agree(seed, "run", tmp_path)


@pytest.mark.parametrize("seed", range(200_000, 200_004))
def test_a_speculative_region_may_end_after_any_operation(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(operands, "MAX_OPERATIONS", 2 + seed % 4)
    agree(seed, "run", tmp_path)


@pytest.mark.parametrize("seed", [400_000, 400_001])
def test_deep_blocks_and_long_chains(seed, tmp_path):
    agree(seed, "run", tmp_path, functions=4, large_share=0.3)


@pytest.mark.parametrize("form", ["optimised file", "plain"])
@pytest.mark.parametrize("seed", [600_000, 600_001])
def test_the_other_forms(seed, form, tmp_path):
    agree(seed, form, tmp_path, functions=6)


def test_order_metamethods_of_strings_agree_with_lupa(tmp_path):
    """Without its `__le`, this program's `<=` would try `__lt` only in intopy."""
    assert "m.__lt = " in program(112)
    agree(112, "run", tmp_path)


def test_many_calls_succeed_and_many_run_metamethods():
    log = [line.split() for seed in range(8) for line in real_log(program(seed))]
    endings = [words[2] for words in log if words[2:3] in (["true"], ["false"])]

    assert endings.count("true") > len(endings) / 3
    assert {"'add'", "'eq'", "'lt'", "'index'", "'newindex'", "'yielded'"} <= {
        words[0] for words in log if words
    }
