"""The base of every generated parser: its passes, left recursion and errors.

A rule is a method that takes the index of a token. It gives `FAILED`, or else gives its
result and leaves the index of the next token in `pos`.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar, NoReturn, Protocol

from intopy.runtime.grammar import errors
from intopy.runtime.grammar.errors import ParseError
from intopy.runtime.grammar.failure_tracking import TrackedKinds, Tracker
from intopy.runtime.grammar.results import FAILED, Failed, Growth, Memo, Result
from intopy.runtime.grammar.tokens import (
    END,
    ERROR,
    LAYOUT,
    PAST_END,
    InBytes,
    Lexer,
    Token,
)


class _Kinds(Protocol):
    def __getitem__(self, index: int, /) -> str: ...


class _NeedsTracking(BaseException):
    """An action asked for the furthest token, so the pass restarts with tracking."""


class Parser:
    GRAMMAR: ClassVar[str]
    LEXER: ClassVar[Lexer]
    HAS_INVALID_RULES: ClassVar[bool] = False
    # For a grammar that builds Python's `ast`. Errors still count characters.
    COLUMNS_IN_BYTES: ClassVar[bool] = False
    # Rules that need a memo only when the `invalid_` rules run.
    SECOND_PASS_MEMOS: ClassVar[tuple[str, ...]] = ()

    def __init__(self, text: str, filename: str = "<string>") -> None:
        self.filename = filename
        self._scanned = scanned = self.LEXER.scan(text)
        self.kinds: _Kinds = scanned.kinds
        # The same list, for negative lookaheads, which add nothing to what is expected.
        self.ahead: _Kinds = scanned.kinds
        self.texts = scanned.texts
        self.tokens = scanned.tokens
        if self.COLUMNS_IN_BYTES and not text.isascii():
            self.tokens = InBytes(scanned.tokens)
        self.pos = 0
        self.call_invalid_rules = False
        self._tracker: Tracker | None = None
        self._growing: set[tuple[int, int]] = set()
        self._memos_without_invalid: dict[str, object] = {}

    def reset(self) -> None:
        """Runs before each pass. A subclass that keeps state should clear it here."""

    def run(self, start: str) -> Any:
        """What a rule gives for the whole input. Raises `ParseError`."""
        if not hasattr(self, f"rule_{start}"):
            raise ValueError(f"{self.GRAMMAR} has no rule {start!r}")
        try:
            return self._passes(f"rule_{start}")
        except Exception as error:
            from intopy.runtime.grammar import tracebacks

            if isinstance(error, RecursionError):
                index = tracebacks.deepest_position(error)
                if index is not None:
                    raise self._error("the input is nested too deeply", index) from None
            if not isinstance(error, SyntaxError):
                module = getattr(type(self), f"rule_{start}").__globals__
                path = module.get("__file__") or ""
                tracebacks.point_into_grammar(error, path, self.GRAMMAR)
            raise

    def _passes(self, rule: str) -> object:
        with suppress(_NeedsTracking):
            if (result := self._run_pass(rule)) is not FAILED:
                return result
        tracker = self._start_tracking()
        if (result := self._run_pass(rule)) is not FAILED:
            return result
        error = self._mismatch(tracker.furthest, tracker.expected)
        if self.HAS_INVALID_RULES and not self._is_lexer_error(tracker.furthest):
            tracker.is_paused = self.call_invalid_rules = True
            for name in self.SECOND_PASS_MEMOS:
                self._memoise(f"rule_{name}")
            # The second pass recurses deeper. If it overflows, the first error stands.
            with suppress(RecursionError):
                self._run_pass(rule)
        raise error

    def _run_pass(self, rule: str) -> object:
        self._growing.clear()
        self.reset()
        self._memos_without_invalid = {
            name: Growth(table.cycle) if isinstance(table, Growth) else {}
            for name, table in (vars(self).items() if self.call_invalid_rules else ())
            if name.startswith("memo_")
        }
        result = getattr(self, rule)(0)
        if result is FAILED:
            return FAILED
        index = self.pos
        while self._scanned.kinds[index] in ("NEWLINE", "DEDENT"):
            index += 1
        if self._scanned.kinds[index] == PAST_END or self.kinds[index] == END:
            return result
        return FAILED

    def _start_tracking(self) -> Tracker:
        tracker = self._tracker = Tracker(self._scanned.kinds)
        self.kinds, self.ahead = TrackedKinds(tracker, True), TrackedKinds(
            tracker, False
        )
        for name in dir(self):
            if name.startswith("STARTS_"):
                # Unlike a set, a tuple compares a kind with each of its members.
                setattr(self, name, tuple(getattr(self, name)))
        return tracker

    def _memoise(self, name: str) -> None:
        rule: Callable[[int], object] = getattr(self, name)
        memos: tuple[Memo[object], Memo[object]] = {}, {}

        def memoised(pos: int) -> object:
            memo = memos[self.call_invalid_rules]
            if pos not in memo:
                memo[pos] = rule(pos), self.pos
            result, self.pos = memo[pos]
            return result

        setattr(self, name, memoised)

    # What rules call.

    def grow(
        self, body: Callable[[int], Result | Failed], growth: Growth[Result], pos: int
    ) -> Result | Failed:
        """Left recursion: retries with the last match as seed, while that grows."""
        if pos in growth.seeds:
            growth.consulted.add(pos)
            result, self.pos = growth.seeds[pos]
            return result
        # Inside another rule of the cycle, a result holds only for that rule's seed.
        is_outermost = (growth.cycle, pos) not in self._growing
        if is_outermost and pos in growth.finished:
            result, self.pos = growth.finished[pos]
            return result
        self._growing.add((growth.cycle, pos))
        growth.seeds[pos] = FAILED, -1
        while True:
            growth.consulted.discard(pos)
            result = body(pos)
            if result is FAILED or self.pos <= growth.seeds[pos][1]:
                break
            growth.seeds[pos] = result, self.pos
            if pos not in growth.consulted:
                break
        result, self.pos = best = growth.seeds.pop(pos)
        if is_outermost:
            self._growing.remove((growth.cycle, pos))
            growth.finished[pos] = best
        return result

    def refuses(self, rule: Callable[[int], object], pos: int) -> bool:
        """A negative lookahead. Its tokens are not reported as expected."""
        tracker = self._tracker
        if tracker is None or tracker.is_paused:
            return rule(pos) is FAILED
        tracker.reach(pos)
        tracker.is_paused = True
        result = rule(pos)
        tracker.is_paused = False
        return result is FAILED

    def without_invalid(self, rule: Callable[[int], Result], pos: int) -> Result:
        if not self.call_invalid_rules:
            return rule(pos)
        usual = {name: getattr(self, name) for name in self._memos_without_invalid}
        vars(self).update(self._memos_without_invalid, call_invalid_rules=False)
        result = rule(pos)
        vars(self).update(usual, call_invalid_rules=True)
        return result

    def last_token(self, pos: int) -> Token:
        """The last token before an index that is not mere layout."""
        kinds = self._scanned.kinds
        pos -= 1
        while pos > 0 and kinds[pos] in LAYOUT:
            pos -= 1
        return self.tokens[max(pos, 0)]

    def raise_expected(self, wanted: str, pos: int) -> NoReturn:
        problem = self._is_lexer_error(pos) and self._scanned.message
        raise self._error(problem or f"expected {wanted}", pos)

    # What actions call.

    def furthest_token(self) -> Token:
        """The last token that the parser has looked at."""
        if self._tracker is None:
            raise _NeedsTracking
        return self.tokens[self._tracker.seen]

    def raise_syntax_error(
        self, message: str, first: Token | None = None, last: Token | None = None
    ) -> NoReturn:
        """An error from `first` to `last`, or else at the furthest token."""
        first = first or self.furthest_token()
        last = last or first
        if isinstance(self.tokens, InBytes):
            first, last = (self.tokens.originals.get(e, e) for e in (first, last))
        raise errors.error_at(message, self.filename, first, last)

    def _error(self, message: str, index: int) -> ParseError:
        token = self._scanned.tokens[index]
        return errors.error_at(message, self.filename, token, token)

    def _is_lexer_error(self, index: int) -> bool:
        return self._scanned.kinds[index] == ERROR and bool(self._scanned.message)

    def _mismatch(self, index: int, wanted: set[str]) -> ParseError:
        if self._is_lexer_error(index):
            return self._error(self._scanned.message, index)
        kind = self._scanned.kinds[index]
        expected = errors.described(wanted - {kind, PAST_END, ERROR})
        message = errors.mismatch(expected, kind, self.tokens[index].string)
        error = self._error(message, index)
        error.expected = expected
        return error
