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
from intopy.runtime.grammar.results import FAILED, Failed, Growth, Memo, Result
from intopy.runtime.grammar.tokens import (
    BEYOND,
    END,
    ERROR,
    LAYOUT,
    InBytes,
    Lexer,
    Token,
)
from intopy.runtime.grammar.watching import Watch, Watched


class _Kinds(Protocol):
    def __getitem__(self, index: int, /) -> str: ...


class _Unwatched(BaseException):
    """An action asked what only a watched pass knows."""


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
        # The same, for tests of what must not come next.
        self.ahead: _Kinds = scanned.kinds
        self.texts = scanned.texts
        self.tokens = scanned.tokens
        if self.COLUMNS_IN_BYTES and not text.isascii():
            self.tokens = InBytes(scanned.tokens)
        self.pos = 0
        self.call_invalid_rules = False
        self._watch: Watch | None = None
        self._growing: set[tuple[int, int]] = set()
        self._quiet_tables: dict[str, object] = {}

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
        with suppress(_Unwatched):
            if (result := self._attempt(rule)) is not FAILED:
                return result
        watch = self._start_watching()
        if (result := self._attempt(rule)) is not FAILED:
            return result
        error = self._mismatch(watch.furthest, watch.expected)
        if self.HAS_INVALID_RULES and not self._is_fault(watch.furthest):
            watch.is_muted = self.call_invalid_rules = True
            for name in self.SECOND_PASS_MEMOS:
                self._memoise(f"rule_{name}")
            # This pass goes deeper, and the plain error is still true.
            with suppress(RecursionError):
                self._attempt(rule)
        raise error

    def _attempt(self, rule: str) -> object:
        self._growing.clear()
        self.reset()
        self._quiet_tables = {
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
        if self._scanned.kinds[index] == BEYOND or self.kinds[index] == END:
            return result
        return FAILED

    def _start_watching(self) -> Watch:
        watch = self._watch = Watch(self._scanned.kinds)
        self.kinds, self.ahead = Watched(watch, True), Watched(watch, False)
        for name in dir(self):
            if name.startswith("STARTS_"):
                # Unlike a set, a tuple compares a kind with each of its members.
                setattr(self, name, tuple(getattr(self, name)))
        return watch

    def _memoise(self, name: str) -> None:
        rule: Callable[[int], object] = getattr(self, name)
        memos: tuple[Memo[object], Memo[object]] = {}, {}

        def remembered(pos: int) -> object:
            memo = memos[self.call_invalid_rules]
            if pos not in memo:
                memo[pos] = rule(pos), self.pos
            result, self.pos = memo[pos]
            return result

        setattr(self, name, remembered)

    # What rules call.

    def grow(
        self, body: Callable[[int], Result | Failed], growth: Growth[Result], pos: int
    ) -> Result | Failed:
        """Matches again and again on top of the last match, while that gets further."""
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
        """A negative lookahead. What it looks for is not what the input lacks."""
        watch = self._watch
        if watch is None or watch.is_muted:
            return rule(pos) is FAILED
        watch.reach(pos)
        watch.is_muted = True
        result = rule(pos)
        watch.is_muted = False
        return result is FAILED

    def without_invalid(self, rule: Callable[[int], Result], pos: int) -> Result:
        if not self.call_invalid_rules:
            return rule(pos)
        usual = {name: getattr(self, name) for name in self._quiet_tables}
        vars(self).update(self._quiet_tables, call_invalid_rules=False)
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
        fault = self._is_fault(pos) and self._scanned.fault
        raise self._error(fault or f"expected {wanted}", pos)

    # What actions call.

    def furthest_token(self) -> Token:
        """The last token that the parser has looked at."""
        if self._watch is None:
            raise _Unwatched
        return self.tokens[self._watch.seen]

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

    def _is_fault(self, index: int) -> bool:
        return self._scanned.kinds[index] == ERROR and bool(self._scanned.fault)

    def _mismatch(self, index: int, wanted: set[str]) -> ParseError:
        if self._is_fault(index):
            return self._error(self._scanned.fault, index)
        kind = self._scanned.kinds[index]
        expected = errors.described(wanted - {kind, BEYOND, ERROR})
        message = errors.mismatch(expected, kind, self.tokens[index].string)
        error = self._error(message, index)
        error.expected = expected
        return error
