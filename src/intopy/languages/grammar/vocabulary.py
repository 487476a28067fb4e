"""The kinds of token that a grammar's lexer gives, and those that match each name."""

import re
from collections.abc import Iterator
from re import _parser as regex_parser  # type: ignore[attr-defined]
from typing import Final, TypeAlias

from intopy.languages.grammar.nodes import (
    Code,
    Grammar,
    Reference,
    Text,
    expressions_of,
    walk,
)
from intopy.runtime.grammar import DeclaredLexer, PythonLexer
from intopy.runtime.grammar.tokens import (
    END,
    ERROR,
    PAST_END,
    is_token_name,
    literal_kind,
)
from intopy.syntax.diagnostics import Diagnostic

Kinds: TypeAlias = frozenset[str]

SOFT: Final = "SOFT_KEYWORD"
FSTRING_PIECES: Final = ("FSTRING_START", "FSTRING_MIDDLE", "FSTRING_END")
_NEVER_GIVEN: Final = ("COMMENT", "NL", "ENCODING", "ASYNC", "AWAIT")
# Listed rather than asked of `token`, so that every Python gives the same translation.
_PYTHON_CLASSES: Final = (
    *("NAME", "NUMBER", "STRING", "OP", "NEWLINE", "INDENT", "DEDENT"),
    *("TYPE_COMMENT", "TYPE_IGNORE"),
    *_NEVER_GIVEN,
    *FSTRING_PIECES,
)
_OPERATOR_TABLE: Final = """
    LPAR ( RPAR ) LSQB [ RSQB ] LBRACE { RBRACE } COLON : COMMA , SEMI ; DOT . AT @
    PLUS + MINUS - STAR * SLASH / VBAR | AMPER & LESS < GREATER > EQUAL = PERCENT %
    EQEQUAL == NOTEQUAL != LESSEQUAL <= GREATEREQUAL >= TILDE ~ CIRCUMFLEX ^
    LEFTSHIFT << RIGHTSHIFT >> DOUBLESTAR ** DOUBLESLASH // RARROW -> ELLIPSIS ...
    PLUSEQUAL += MINEQUAL -= STAREQUAL *= SLASHEQUAL /= PERCENTEQUAL %= AMPEREQUAL &=
    VBAREQUAL |= CIRCUMFLEXEQUAL ^= LEFTSHIFTEQUAL <<= RIGHTSHIFTEQUAL >>= ATEQUAL @=
    DOUBLESTAREQUAL **= DOUBLESLASHEQUAL //= COLONEQUAL := EXCLAMATION !
"""
_OPERATORS: Final = dict(re.findall(r"(\S+) (\S+)", _OPERATOR_TABLE))
_NUMBERED_GROUP: Final = re.compile(r"(?<!\\)(?:\\\\)*\\[1-9](?![0-7]{2})|\(\?\(\d")


class Vocabulary:
    """Needs patterns in which `pattern_errors` finds nothing."""

    def __init__(self, grammar: Grammar) -> None:
        self.patterns = {each.subject: each.value.text for each in grammar.all("token")}
        self.skip = [each.value.text for each in grammar.all("skip")]
        self.is_declared = bool(self.patterns or self.skip)
        leaves = [
            leaf
            for rule in grammar.rules
            for leaf in walk(expressions_of(rule.alternatives))
        ]
        self.mentioned = {leaf.name for leaf in leaves if isinstance(leaf, Reference)}
        self.mentioned -= {rule.name for rule in grammar.rules}
        texts = [leaf for leaf in leaves if isinstance(leaf, Text)]
        operators = {
            name: text
            for name, text in _OPERATORS.items()
            if name in self.mentioned and not self.is_declared
        }
        self.literals = sorted({each.text for each in texts} | {*operators.values()})
        self._lexer = DeclaredLexer(self.patterns, (), self.skip)
        names = *(self.patterns if self.is_declared else _PYTHON_CLASSES), END, ERROR
        members = {name: {name} for name in names}
        members[SOFT] = set()
        members |= {name: {text} for name, text in operators.items()}
        hard = {each.text for each in texts if not each.is_soft}
        for text in self.literals:
            if not (text.isidentifier() and text in hard):
                if (owner := self._class_of(text)) != ERROR:
                    members[owner].add(literal_kind(text))
                if text.isidentifier():
                    members[SOFT].add(literal_kind(text))
        self.classes = {name: frozenset(kinds) for name, kinds in members.items()}
        self.kinds = [*names, *map(literal_kind, self.literals)]
        self.everything: Kinds = frozenset({*self.kinds, PAST_END})

    def _class_of(self, text: str) -> str:
        if self.is_declared:
            return self._lexer.pattern_for(text)
        if text.isidentifier():
            return "NAME"
        if re.match(r"\.?\d", text):
            return "NUMBER"
        return "STRING" if text[-1] in "'\"" else "OP"

    def never_gives(self, leaf: Text | Reference) -> bool:
        if isinstance(leaf, Reference):
            return not self.is_declared and leaf.name in _NEVER_GIVEN
        if self.is_declared:
            return any(re.match(pattern, leaf.text) for pattern in self.skip)
        return (
            leaf.text == "<>" or PythonLexer(()).scan(leaf.text).texts[0] != leaf.text
        )


def pattern_errors(grammar: Grammar) -> Iterator[Diagnostic]:
    seen = {END, ERROR, SOFT}
    groups: set[str] = set()
    for each in grammar.directives:
        if each.name == "token":
            if not is_token_name(each.subject) or each.subject[0] == "_":
                title = f"the name of token {each.subject} must be in capitals"
                yield Diagnostic("bad-token-name", title, (each.label(),))
            elif each.subject in seen:
                title = f"there is already a token {each.subject}"
                yield Diagnostic("duplicate-token", title, (each.label(),))
            seen.add(each.subject)
        if each.name in ("token", "skip"):
            title, hint = _pattern_error(each.value, each.name == "token", groups)
            if title:
                yield Diagnostic("bad-pattern", title, (each.value.label(),), hint)


def _pattern_error(pattern: Code, is_token: bool, groups: set[str]) -> tuple[str, str]:
    try:
        parsed = regex_parser.parse(pattern.text)
        named = set(re.compile(pattern.text).groupindex)
    except (re.error, OverflowError, RecursionError) as error:
        return f"bad regular expression: {error}", ""
    if re.match(r"\(\?[a-zA-Z]+\)", pattern.text):
        return "a pattern may not set flags for all the others", "write (?i:...)"
    if _NUMBERED_GROUP.search(pattern.text):
        return "a pattern may not refer to a group by number", "write (?P=name)"
    if named & groups or any(name.startswith("_") for name in named):
        return "a group's name is taken", "each needs its own, with no leading _"
    groups |= named
    if is_token and parsed.getwidth()[0] == 0:
        return "this pattern can match nothing at all", "write + rather than *"
    if is_token and _looks_outside(parsed):
        hint = "a token's kind must follow from its own text"
        return "a token's pattern may not use ^, $, (?=...) or look behind", hint
    return "", ""


def _looks_outside(part: object) -> bool:
    if isinstance(part, regex_parser.SubPattern):
        return any(map(_looks_outside, part.data))
    if isinstance(part, tuple) and len(part) == 2:
        operation, argument = part
        if operation is regex_parser.AT:
            return argument is not regex_parser.AT_BOUNDARY
        if operation is regex_parser.ASSERT or (
            operation is regex_parser.ASSERT_NOT and argument[0] < 0
        ):
            return True
    return isinstance(part, tuple | list) and any(map(_looks_outside, part))
