"""Generic functions and classes, such as `map`, whose users keep their own types.

Plain inference gives a function one type, so all that its callers pass meets there. If
that mixed unlike values, `plans` finds where type variables could stand, and the
project is inferred again. The body then sees classes with no members, which each call
or instance binds afresh: see `schemes`. `checking` then looks for faults.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from intopy.languages.lua.porting.inference.generics.checking import Judge
from intopy.languages.lua.porting.inference.generics.inspectors import (
    find_inspectors,
    has_helped,
    take_values,
)
from intopy.languages.lua.porting.inference.generics.plans import Planner
from intopy.languages.lua.porting.inference.generics.schemes import Scheme
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.outcome import Unportable
from intopy.languages.lua.porting.setbacks import Site

# Each infers the whole project. Most projects need one at most.
_MOST_TRIES: Final = 6


def with_generics(
    start: Callable[[], Walker],
    solve: Callable[[Walker], bool],
    reconsider: Callable[[Walker], bool],
    failed: set[Site],
) -> Walker:
    """Leaves out what has failed before, and adds what it tries in vain.

    `solve` says whether its result is certain. Only the one that is kept has to be.
    `reconsider` says whether a sound result has taught `start` something.
    """
    plain = start()
    solve(plain)
    planner, found = Planner(plain, failed), find_inspectors(plain)
    tried: list[Site] = []
    is_outdated = False
    for _ in range(_MOST_TRIES):
        plans = planner.find_plans()
        sites = (planner.site_of(each.function) for each in found)
        inspectors = {
            site: it
            for site, it in zip(sites, found, strict=True)
            if site not in failed
        }
        tried = [*inspectors, *(each.site for each in plans)]
        if not tried:
            break
        walker = start()
        for inspector in inspectors.values():
            take_values(walker, inspector)
        schemes = [Scheme(walker, plan) for plan in plans]
        faults, is_certain, has_learnt = set[Site](), False, False
        try:
            while not (faults or is_certain or has_learnt):
                is_certain, judge = solve(walker), Judge(walker.typing, schemes)
                faults = judge.faults() | {
                    site
                    for site, it in inspectors.items()
                    if not has_helped(walker, it)
                }
                has_learnt = not faults and reconsider(walker)
        except Unportable:
            break
        is_outdated |= has_learnt
        if not (faults or has_learnt):
            judge.give_records_parameters()
            return walker
        failed |= faults
    failed.update(tried)
    if is_outdated or reconsider(plain):
        plain = start()
    while not solve(plain):
        pass
    return plain
