"""Time each candidate form beside hand-written Python, and type-check it."""

import importlib
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

FORMS = ["by_hand", "form_a", "form_b", "form_c", "form_d", "form_e"]
# What Lua prints for programs.lua.
EXPECTED = {"tables": 21853, "strings": 523364, "numbers": 216863.00000001}
ROUNDS = 7


def best_times() -> dict[tuple[str, str], float]:
    times = defaultdict(list)
    for _ in range(ROUNDS):
        for program, expected in EXPECTED.items():
            for form in FORMS:
                function = getattr(importlib.import_module(form), program)
                start = time.process_time()
                result = function()
                times[form, program].append(time.process_time() - start)
                if abs(result - expected) > 1e-6:
                    sys.exit(f"{form}.{program} gave {result}, not {expected}")
    return {key: min(seconds) for key, seconds in times.items()}


def type_errors() -> list[str]:
    """The file of each error that mypy finds."""
    options = [
        "--strict",
        "--disallow-any-expr",
        "--config-file=",
        "--no-error-summary",
    ]
    report = subprocess.run(
        [sys.executable, "-m", "mypy", *options, f"--cache-dir={os.devnull}"]
        + [f"{form}.py" for form in FORMS],
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
    )
    if report.stderr:
        sys.exit(report.stderr)
    lines = report.stdout.splitlines()
    return [line.partition(".py")[0] for line in lines if ": error:" in line]


def main() -> None:
    best, errors = best_times(), type_errors()
    shared = [name for name in errors if name not in FORMS]
    if shared:
        sys.exit(f"mypy rejects the shared module {shared[0]}")
    print("| Form |", " | ".join(EXPECTED), "| geometric mean | mypy errors |")
    print("|---" * (len(EXPECTED) + 3) + "|")
    for form in FORMS:
        ratios = [best[form, name] / best["by_hand", name] for name in EXPECTED]
        cells = [f"{r:.1f}" for r in [*ratios, statistics.geometric_mean(ratios)]]
        print(f"| {form} |", " | ".join(cells), f"| {errors.count(form)} |")


if __name__ == "__main__":
    main()
