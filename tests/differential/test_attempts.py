"""An attempt that is redone must leave no trace: each metamethod runs once, in order.

`INTOPY_FUZZ_SCALE=100` runs 1,600 programs, and `INTOPY_FUZZ_SEED` picks others.
"""

import os

import pytest
from comparing import our_log, real_log
from generated_attempts import program

from intopy.languages.lua.optimiser import expressions

SCALE = float(os.environ.get("INTOPY_FUZZ_SCALE", "1"))
START = int(os.environ.get("INTOPY_FUZZ_SEED", "0")) * 1_000_000


def seeds(offset, count):
    return range(START + offset, START + offset + max(1, round(count * SCALE)))


def agree(seed, form, folder, **options):
    text, role = program(seed, **options), ("main", "library")[seed % 2]
    assert our_log(text, role, form, folder) == real_log(text)


@pytest.mark.parametrize("seed", seeds(0, 6))
def test_statements_over_logging_operands(seed, tmp_path):
    agree(seed, "run", tmp_path)


@pytest.mark.parametrize("seed", seeds(200_000, 4))
def test_an_attempt_may_end_after_any_operation(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(expressions, "MAX_OPERATIONS", 2 + seed % 4)
    agree(seed, "run", tmp_path)


@pytest.mark.parametrize("seed", seeds(400_000, 2))
def test_deep_blocks_and_long_chains(seed, tmp_path):
    agree(seed, "run", tmp_path, functions=4, oddity=0.3)


@pytest.mark.parametrize("form", ["optimised file", "plain"])
@pytest.mark.parametrize("seed", seeds(600_000, 2))
def test_the_other_forms(seed, form, tmp_path):
    agree(seed, form, tmp_path, functions=6)


def test_many_turns_succeed_and_many_run_metamethods():
    log = [line.split() for seed in range(8) for line in real_log(program(seed))]
    endings = [words[2] for words in log if words[2:3] in (["true"], ["false"])]

    assert endings.count("true") > len(endings) / 3
    assert {"'add'", "'eq'", "'lt'", "'index'", "'newindex'", "'yielded'"} <= {
        words[0] for words in log if words
    }
