"""Splits `t[n + 1], n = value, n + 1` into two statements that need no temporaries."""

from __future__ import annotations

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import all_bodies, all_statements
from intopy.languages.lua.ir.walking import Body, assigned_by, operands
from intopy.languages.lua.porting.cleanup.variables import exported, top_level


def store_before_counting(program: linked.Program) -> None:
    for module in program.modules.values():
        counters = _counters(top_level(module)) - exported(module)
        for body in all_bodies(top_level(module)) if counters else ():
            for at in reversed(range(2, len(body))):
                if at < len(body) and type(body[at]) is ir.Store:
                    _reorder(body, at, counters)


def _counters(body: Body) -> set[ir.Local]:
    """Variables that start as a number, and only take steps of a constant size."""
    started: set[ir.Local] = set()
    spoilt: set[ir.Local | ir.Temporary] = set()
    for statement in all_statements(body):
        match statement:
            case ir.Declare(local=local, value=ir.Constant(constant=int())):
                started.add(local)
            case ir.Assign(
                local=local,
                value=ir.Arithmetic(
                    operands=[ir.Read(local=same), ir.Constant(constant=int())]
                ) as step,
            ) if same is local and step.operator.symbol in ("+", "-"):
                pass
            case _:
                spoilt.update(assigned_by(statement))
    return {it for it in started - spoilt if not it.variable.captured_by}


def _reorder(body: Body, at: int, counters: set[ir.Local]) -> None:
    """Lua has saved the store's operands, and assigned the variable."""
    store, assignment = body[at], body[at - 1]
    assert type(store) is ir.Store
    held = [each for each in operands(store) if type(each) is ir.Temporary]
    saves = body[max(at - 1 - len(held), 0) : at - 1]
    saved = {it.temporary: it.value for it in saves if type(it) is ir.Save}
    if (
        not held
        or [*saved] != held
        or not all(each.is_stable for each in operands(store))
        or type(assignment) is not ir.Assign
        or assignment.line != store.line
        or assignment.local not in counters
    ):
        return
    store.table, store.key, store.value = (
        saved[it] if type(it) is ir.Temporary else it for it in operands(store)
    )
    are_early = not (store.table.is_stable and store.key.is_stable)
    store.order = "value_last" if are_early and not store.value.is_stable else "any"
    body[at - 1 - len(held) : at + 1] = [store, assignment]
