"""Generated programs print what guile prints. SCHEME_SEEDS=N tries more of them."""

import os
import shutil
import subprocess
import sys

import pytest
from command_line import ROOT
from generated_scheme import program
from scheme_tools import FORMS, output_of, python_of

SEEDS = range(int(os.environ.get("SCHEME_SEEDS", 12)))

# Calls that `-O` inlines, where a type checker is narrowing a variable.
NARROWED = """
    (define (f x) (case x ((0 1) (+ x 1)) (else (eq? x 'a))))
    (define (g x) (if (and (pair? x) (cons x x)) (car x) (list x)))
    (write (list f g))"""


def guile(text, folder):
    if shutil.which("guile-3.0") is None and "CI" not in os.environ:
        pytest.skip("guile-3.0 is not installed")
    (folder / "program.scm").write_text(text, "utf-8")
    words = ["guile-3.0", "--r7rs", "--no-auto-compile", "program.scm"]
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    ended = subprocess.run(
        words, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_program(seed, tmp_path):
    text = program(seed)
    expected = guile(text, tmp_path)
    for form in FORMS[:1] + FORMS[1 + seed % 2 :][:1]:
        assert output_of(text, form) == expected, form


def test_library_procedures(tmp_path):
    text = (ROOT / "tests/languages/scheme/procedures.scm").read_text("utf-8")
    assert output_of(text).splitlines() == guile(text, tmp_path).splitlines()


def test_output_passes_mypy_and_black(tmp_path):
    paths = sorted(map(str, (ROOT / "golden/scheme").rglob("*.py")))
    for seed in SEEDS[: len(SEEDS) // 3]:
        paths.append(str(tmp_path / f"program_{seed}.py"))
        with open(paths[-1], "w", encoding="utf-8") as file:
            file.write(python_of(program(seed), optimise=seed % 2 == 1))
    paths.append(str(tmp_path / "narrowed.py"))
    (tmp_path / "narrowed.py").write_text(python_of(NARROWED, optimise=True), "utf-8")
    for tool in (["mypy", "--strict"], ["black", "--check"]):
        words = [sys.executable, "-m", *tool, *paths]
        ended = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stdout + ended.stderr
