"""How the parser reports a fault and carries on.

This is panic-mode recovery. After a fault the cursor moves to a sentinel end of file.
Every open construct then finishes without further errors, with placeholders for its
missing parts, until the nearest block finds a place to resume. So the tree is always
right up to the first fault.
"""

from collections.abc import Callable
from typing import Final

from intopy.languages.lua.syntax.dialects import version_of
from intopy.languages.lua.syntax.tokens import BLOCK_ENDS, KEYWORDS, TokenKind
from intopy.runtime.lua.core.wording import worded
from intopy.syntax.depth import Arguments, Result, on_fresh_stack
from intopy.syntax.diagnostics import MAXIMUM_ERRORS, Diagnostic, Label
from intopy.syntax.tokens import TokenCursor, TokenTable

# Lua allows 200 levels of C calls, two of which it uses to reach a script's parser.
MAXIMUM_LEVEL: Final = 198
_LEVELS_PER_STACK: Final = 50
_OVERFLOW: Final = "C stack overflow"

_STATEMENT_KEYWORDS: Final[frozenset[TokenKind]] = frozenset(
    ("local", "if", "while", "for", "repeat", "return", "break", "goto", "do")
)
_BEFORE_NAME: Final = frozenset((".", ":", "local", "function", "for", "goto"))
_BRACKETS: Final = {"(": 1, "{": 1, "[": 1, ")": -1, "}": -1, "]": -1}
_UNFINISHED: Final = frozenset((",", "=", "..", "+", "-", "*", ".", ":", "and", "or"))


class RecoveringParser(TokenCursor[TokenKind]):
    """Steps take a `level`, which counts nested statements and operands as Lua does."""

    def __init__(self, table: TokenTable[TokenKind]) -> None:
        super().__init__(table)
        self.version = version_of(table.source)
        # Two sentinels, so that nodes built in panic mode lie past the text.
        beyond = len(self.source.text) + 1
        self.kinds += ("eof", "eof")
        self.texts += ("", "")
        self.starts += (beyond, beyond)
        self.ends += (beyond, beyond)
        self.lines += self.lines[-1:] * 2
        self.sentinel = self.last + 2
        self.faults: list[Diagnostic] = []
        # Indexes of tokens.
        self.first_fault = 0
        self.latest_fault = -1
        self.statement_start = 0
        # Set once recovery may have passed over a keyword that opens or ends a block.
        self.is_nesting_unknown = False
        self.has_given_up = False
        self.recoveries = 0
        # Where the function that is being read starts.
        self.function_line = 0
        # The deepest level that the current stack may reach.
        self.ceiling = _LEVELS_PER_STACK

    def expect(self, kind: TokenKind) -> None:
        if self.kinds[self.position] == kind:
            self.position += 1
        else:
            self.fail(f"'{kind}' expected")

    def expect_name(self) -> int:
        """The index of the name that it took."""
        position = self.position
        if self.kinds[position] == "name":
            self.position = position + 1
            return position
        self.fail("<name> expected")
        return self.position

    def close(self, closer: TokenKind, opener: int, blamed: int = 0) -> None:
        """Lua gives the opener the line of the token at `blamed`, if that is later."""
        position = self.position
        if self.kinds[position] == closer:
            self.position = position + 1
        elif position != self.sentinel:
            from intopy.languages.lua.syntax.errors.grammar import explain_unclosed

            line = self.lines[max(opener, blamed)]
            fault = explain_unclosed(self, closer, opener, line, self.statement_start)
            is_block = closer in ("end", "until")
            if not (is_block and self.is_nesting_unknown):
                self._record(fault)
            self.is_nesting_unknown |= is_block
            self._enter_panic_mode()

    def fail(self, message: str) -> None:
        """Reports that the current token isn't what Lua's `message` asks for."""
        if self.position != self.sentinel:
            from intopy.languages.lua.syntax.errors.grammar import explain

            fault = explain(self, message, self.statement_start)
            self._record(fault)
            # A lone word may be a misspelt keyword.
            if message == "syntax error" and self.position == self.statement_start + 1:
                self.is_nesting_unknown |= fault.code != "foreign-operator"
            self._enter_panic_mode()

    def fail_at_leftover(self) -> None:
        from intopy.languages.lua.syntax.errors.grammar import explain_leftover

        if not self.is_nesting_unknown:
            self._record(explain_leftover(self))
        self.is_nesting_unknown = True
        self.position += self.kinds[self.position] in BLOCK_ENDS
        self.statement_start = self.position
        self._enter_panic_mode()

    def report_token(
        self, code: str, title: str, culprit: int, hint: str, message: str
    ) -> None:
        """Reports a fault in the token at index `culprit` that needs no recovery."""
        if self.kinds[self.position] == "malformed":
            self.fail(message)
        elif self.position != self.sentinel:
            labels = (Label(self.starts[culprit], self.ends[culprit]),)
            line = 0 if message == _OVERFLOW else self.lines[self.position]
            if self.version.blames_last_token and line and " near " not in message:
                line = self.lines[self.position - 1]
            self._record(Diagnostic(code, title, labels, hint, "error", message, line))

    def refuse_depth(self) -> None:
        from intopy.languages.lua.syntax.errors.reference import function_at, near

        place = function_at(self.function_line), near(self.peek(), self.version)
        self.report_token(
            "too-deep",
            "this is nested more deeply than Lua allows",
            self.position,
            "the limit is about 200 levels; move inner parts to variables or functions",
            worded(self.version, _OVERFLOW, *place),
        )
        self.has_given_up = True
        self.position = self.sentinel

    def deeper(
        self, level: int, step: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """Takes a step whose level is above the ceiling."""
        ceiling = self.ceiling
        self.ceiling = max(level, min(level + _LEVELS_PER_STACK, MAXIMUM_LEVEL))
        try:
            return on_fresh_stack(step, *arguments)
        finally:
            self.ceiling = ceiling

    def resume(self, body_keyword: TokenKind | None) -> bool:
        """Moves to the next likely statement, and says whether there can be one.

        `body_keyword` ends the faulty header, if the fault is in a block's header.
        """
        if self.has_given_up:
            return False
        kinds, start = self.kinds, self.statement_start
        index = self.latest_fault
        brackets = sum(_BRACKETS.get(kind, 0) for kind in kinds[start:index])
        functions = 0
        while (kind := kinds[index]) != "eof":
            if kind in KEYWORDS and self._is_used_as_name(index):
                pass
            elif functions:
                functions += kind in ("function", "if", "do")
                functions -= kind == "end"
            elif body_keyword and (kind in ("then", "do") or kind == body_keyword):
                index += 1
                break
            elif self._may_resume_at(index, brackets > 0):
                break
            elif kind == "function":
                functions = 1
            elif kind in ("malformed", "then", "//", "#", "/"):
                self.is_nesting_unknown = True
            brackets += _BRACKETS.get(kind, 0)
            index += 1
        else:
            self.is_nesting_unknown = True
        self.position = index
        return True

    def _may_resume_at(self, index: int, is_in_brackets: bool) -> bool:
        kind = self.kinds[index]
        if kind not in ("name", "function"):
            return kind in _STATEMENT_KEYWORDS or kind in BLOCK_ENDS
        if not self.starts_line(index):
            return False
        if index > self.latest_fault and self.kinds[index - 1] in _UNFINISHED:
            return False
        margin = self.indentation(self.statement_start)
        return not is_in_brackets or self.indentation(index) <= margin

    def _is_used_as_name(self, index: int) -> bool:
        kinds = self.kinds
        return kinds[index + 1] == "=" or (
            kinds[index - 1] in _BEFORE_NAME
            and kinds[index] != "function"
            and not self.starts_line(index)
        )

    def _record(self, fault: Diagnostic) -> None:
        self.is_nesting_unknown |= fault.code == "unclosed-block"
        if not self.faults:
            self.first_fault = self.position
        elif self.has_given_up or self._line(fault) == self._line(self.faults[-1]):
            # A second fault on a line nearly always follows from the first.
            return
        self.faults.append(fault)
        # Once braces stand for blocks, nothing further can be read with confidence.
        self.has_given_up |= fault.code == "braced-block"
        self.has_given_up |= len(self.faults) >= MAXIMUM_ERRORS

    def _line(self, fault: Diagnostic) -> int:
        return self.source.line_of(fault.labels[0].start)

    def _enter_panic_mode(self) -> None:
        # Twice at one token, recovery must move on or it would never end.
        is_stuck = self.position <= self.latest_fault
        self.latest_fault = self.latest_fault + 1 if is_stuck else self.position
        self.latest_fault = min(self.latest_fault, self.last)
        self.position = self.sentinel
        self.recoveries += 1
        self.has_given_up |= self.recoveries > 3 * MAXIMUM_ERRORS
