"""The code of call wrappers and callbacks, specialised for the kinds of value seen.

Code that is dominated by such calls runs over twice as fast as with one general
wrapper. A value of any other kind goes to `profiler`, which converts and records it.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import lru_cache
from types import CodeType
from typing import TypeAlias

from intopy.runtime.cpython.code_objects import code_within
from intopy.runtime.lua.interop.kinds import ANY_TO_LUA
from intopy.runtime.lua.interop.signatures import MOST_VALUES, Signature
from intopy.runtime.lua.interop.trees import (
    all_of,
    any_of,
    assign,
    call,
    compare,
    define,
    load,
    negation,
    starred,
    tuple_of,
    when,
)

Signatures: TypeAlias = tuple[Signature, ...]


@lru_cache(maxsize=512)
def wrapper_code(
    count: int | None,
    arguments: Signatures = (),
    bare_results: Signatures = (),
    results: Signatures = (),
) -> CodeType:
    """`count` is of the Lua function's parameters, or None if it takes any number.

    It takes a free lock as `CallLock.hold` does, and leaves all else to the bridge:

        def lua_function(argument_1, /, *_):
            thread = get_ident()
            if <the state is current> and not lock.owner: lock.owner = thread
            else: return bridge.call(function, (argument_1,))
            try:
                try: <results = function(...), in a branch for each signature>
                except LUA_FAILURES as error: failure = to_python_error(bridge, error)
                else: <return results, in a branch for each signature>
                raise failure
            finally: <release the lock>
    """
    names = _parameters(count, arguments)
    given = _any_arguments(names) if count is None else tuple_of(names)
    is_current = compare(
        call("running_thread_state"), ast.Is, "bridge.direct_thread_state"
    )
    take_lock = when(
        all_of(is_current, negation("lock.owner")),
        assign("lock.owner", "thread"),
        otherwise=[ast.Return(call("bridge.call", "function", given))],
    )
    release_lock = [
        assign("lock.owner", "NOBODY"),
        when("lock.waiters", ast.Expr(call("lock.wake"))),
    ]
    fallback = call("function", starred(call("profiler.arguments", given)))
    calls = _calls(names, arguments, count is None, [assign("results", fallback)])
    convert_error = assign("failure", call("to_python_error", "bridge", "error"))
    handler = ast.ExceptHandler(load("LUA_FAILURES"), "error", [convert_error])
    returns = [
        *_return_bare(bare_results),
        *map(_return_tuple, results),
        ast.Return(call("profiler.results", "results")),
    ]
    locked = [ast.Try(calls, [handler], returns, []), ast.Raise(load("failure"))]
    function = define(
        "lua_function",
        names,
        "rest" if count is None else "_",
        assign("thread", call("get_ident")),
        take_lock,
        ast.Try(locked, [], [], release_lock),
    )
    return _compiled(function, "<call into Lua>")


def callback_maker_code(
    arguments: Signatures, results: Signatures, has_tuples: bool
) -> CodeType:
    """The code of a function whose parameters are the callback's free variables.

    def maker(bridge, function, profiler):
        def python_function(argument_1, /, *rest):
            try:
                <results = function(...), in a branch for each signature>
                <return results, in a branch for each signature>
            except Exception as error: failure = error
            finally: <restore the state, if a reloaded module has left its own>
            raise to_lua_error(bridge, failure)
    """
    names = _parameters(None, arguments)
    profiled = call("function", starred(call("profiler.arguments", "rest")))
    unprofiled = call("function", starred(call("all_to_python", "bridge", "rest")))
    fallback = [
        assign("rest", _any_arguments(names)),
        when(
            compare(call("len", "rest"), ast.LtE, ast.Constant(MOST_VALUES)),
            ast.Return(call("profiler.results", profiled)),
        ),
        assign("results", unprofiled),
    ]
    body = [*_calls(names, arguments, True, fallback), *_return_bare(results)]
    if has_tuples:
        is_tuple = compare(call("type", "results"), ast.Is, "tuple")
        body.append(when(is_tuple, ast.Return(call("from_tuple", "bridge", "results"))))
    body.append(ast.Return(call("profiler.results", "results")))
    handler = ast.ExceptHandler(
        load("Exception"), "error", [assign("failure", "error")]
    )
    is_lost = compare(call("current_state"), ast.IsNot, "bridge.state")
    restore = when(
        all_of("may_lose_state", is_lost),
        ast.Expr(call("restore_state", "bridge.state")),
    )
    function = define(
        "python_function",
        names,
        "rest",
        ast.Try(body, [handler], [], [restore]),
        ast.Raise(call("to_lua_error", "bridge", "failure")),
    )
    maker = define("maker", ["bridge", "function", "profiler"], None, function)
    return _compiled(maker, "<call from Lua>")


def _compiled(function: ast.stmt, file_name: str) -> CodeType:
    module = ast.fix_missing_locations(ast.Module([function], []))
    return code_within(compile(module, file_name, "exec", dont_inherit=True))


def _parameters(count: int | None, signatures: Signatures) -> list[str]:
    return _numbered("argument", max(map(len, signatures), default=count or 0))


def _numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}_{place + 1}" for place in range(count)]


def _any_arguments(names: list[str]) -> ast.expr:
    """A tuple of those that were passed, where a missing one is `ABSENT`."""
    if not names:
        return load("rest")
    return ast.BinOp(call("present", tuple_of(names)), ast.Add(), load("rest"))


def _branches(signatures: Iterable[Signature]) -> Iterator[Signature]:
    """A lone value gets a branch for each kind, so that no test is made twice."""
    for signature in signatures:
        if len(signature) == 1:
            yield from (((kind,),) for kind in signature[0])
        else:
            yield signature


def _calls(
    parameters: list[str],
    signatures: Signatures,
    checks_count: bool,
    fallback: list[ast.stmt],
) -> list[ast.stmt]:
    """Sets `results` in the first branch whose signature fits the arguments."""
    branches = fallback
    for signature in reversed([*_branches(signatures)]):
        names, others = parameters[: len(signature)], parameters[len(signature) :]
        tests = _tests(names, signature)
        if checks_count:
            tests.append(
                compare(others[0], ast.Is, "ABSENT") if others else negation("rest")
            )
            if names and signature[-1][-1].test is None:
                tests.append(compare(names[-1], ast.IsNot, "ABSENT"))
        results = assign("results", call("function", *_converted(names, signature)))
        # Negated, since Python goes on from an `else` with no jump.
        fits = [*_setup(signature), results]
        branches = [when(negation(all_of(*tests)), *branches, otherwise=fits)]
    return branches


def _return_bare(signatures: Signatures) -> Iterator[ast.stmt]:
    """For one result that is not in a tuple."""
    is_bare = compare(call("type", "results"), ast.IsNot, "tuple")
    for signature in _branches(signatures):
        (test,) = _tests(["results"], signature) or [is_bare]
        (value,) = _converted(["results"], signature)
        yield when(test, *_setup(signature), ast.Return(value))


def _return_tuple(signature: Signature) -> ast.stmt:
    """`match results: case (result_1, result_2) if <tests>: return <converted>`"""
    names = _numbered("result", len(signature))
    values = _converted(names, signature)
    if len(values) < 2:
        value = values[0] if values else ast.Constant(None)
    elif all(isinstance(each, ast.Name) for each in values):
        value = load("results")
    else:
        value = tuple_of(values)
    pattern = ast.MatchSequence([ast.MatchAs(name=name) for name in names])
    guard = all_of(*_tests(names, signature))
    return ast.Match(
        load("results"), [ast.match_case(pattern, guard, [ast.Return(value)])]
    )


def _tests(names: list[str], signature: Signature) -> list[ast.expr]:
    return [
        any_of(*(kind.test(name) for kind in kinds if kind.test))
        for name, kinds in zip(names, signature, strict=True)
        if kinds[-1].test
    ]


def _setup(signature: Signature) -> list[ast.stmt]:
    needs_copies = any(ANY_TO_LUA in kinds for kinds in signature)
    return [assign("copies", ast.Dict([], []))] if needs_copies else []


def _converted(names: list[str], signature: Signature) -> list[ast.expr]:
    """For values that have passed `_tests`, so that the last kind needs no test."""
    values = []
    for name, kinds in zip(names, signature, strict=True):
        value = kinds[-1].convert(name)
        for test, convert in reversed(kinds[:-1]):
            if test and not (convert is load and isinstance(value, ast.Name)):
                value = ast.IfExp(test(name), convert(name), value)
        values.append(value)
    return values
