"""Inference walks again only what has changed, and finds the same types."""

from pathlib import Path

from intopy.languages import registry
from intopy.languages.lua.porting.inference.worklist import Worklist

# A value passes down this many calls and back, which takes a walk for each.
CALLS = 40


def translate(monkeypatch, is_due):
    lines = ["local function f0(x) return {x, x .. ''} end"]
    lines += [f"local function f{n + 1}(x) return (f{n}(x)) end" for n in range(CALLS)]
    text = "\n".join([*lines, f"print(f{CALLS}(1)[2])"])
    answers = []

    def noted(worklist, task):
        answers.append(is_due(worklist, task))
        return answers[-1]

    monkeypatch.setattr(Worklist, "is_due", noted)
    porter = registry.load("lua").port(Path(), {"main.lua": text.encode()}, [])
    return porter.translate(frozenset()).files["main.py"], sum(answers)


def test_the_worklist_spares_work_and_changes_no_type(monkeypatch):
    is_due = Worklist.is_due

    def is_always_due(worklist, task):
        worklist._is_whole = True
        return is_due(worklist, task)

    code, tasks = translate(monkeypatch, is_due)
    thorough_code, all_tasks = translate(monkeypatch, is_always_due)

    assert "def f0(x: int) -> tuple[int, str]:" in code
    assert code == thorough_code
    assert tasks < all_tasks / 4
