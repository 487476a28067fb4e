"""Generic functions, such as `map`, whose callers keep their own types.

Plain inference gives a function one type, so all that its callers pass meets there. If
that mixed unlike values, the project is inferred again. The function's body then sees
type variables, which inference takes for classes with no members, and each call binds
them afresh. The result is kept only if the body did no more with them than suits every
binding.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Final

from intopy.languages.lua.porting.inference import causes
from intopy.languages.lua.porting.inference.generics.checking import (
    judge_body,
    judge_calls,
)
from intopy.languages.lua.porting.inference.generics.inspectors import (
    find_inspectors,
    has_helped,
    take_values,
)
from intopy.languages.lua.porting.inference.generics.plans import find_plans
from intopy.languages.lua.porting.inference.generics.schemes import Scheme
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.outcome import Cause, Unportable

# Each infers the whole project. The last ones only drop plans, so that they settle.
_ROUNDS: Final = 8
_REVISIONS: Final = 6


def with_generics(
    start: Callable[[], Walker], solve: Callable[[Walker], None], given_up: set[Cause]
) -> Walker:
    """Leaves out the functions in `given_up`, and adds those that it tries in vain."""
    plain = start()
    solve(plain)
    cause_of = partial(causes.of_function, plain)
    plans = [it for it in find_plans(plain) if cause_of(it.function) not in given_up]
    inspectors = [
        it for it in find_inspectors(plain) if cause_of(it.function) not in given_up
    ]
    tried = {cause_of(it.function) for each in (plans, inspectors) for it in each}
    for attempt in range(_ROUNDS):
        if not (plans or inspectors):
            break
        walker = start()
        for inspector in inspectors:
            take_values(walker, inspector)
        schemes = [Scheme(walker, plan) for plan in plans]
        try:
            solve(walker)
        except Unportable:
            break
        verdicts = [*map(judge_body, schemes)]
        # A body that is not yet right spoils what the calls of other functions pass.
        if all(each == "sound" for each in verdicts):
            verdicts = [*map(judge_calls, schemes)]
        if all(each == "sound" for each in verdicts):
            helpful = [each for each in inspectors if has_helped(walker, each)]
            if helpful == inspectors:
                helped = {
                    cause_of(it.function) for each in (plans, inspectors) for it in each
                }
                given_up |= tried - helped
                return walker
            inspectors = helpful
        kept = ("sound", "revised") if attempt < _REVISIONS else ("sound",)
        plans = [
            plan
            for plan, verdict in zip(plans, verdicts, strict=True)
            if verdict in kept and plan.may_vary
        ]
    given_up |= tried
    return plain
