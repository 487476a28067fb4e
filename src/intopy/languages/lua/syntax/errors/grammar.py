"""Faults of grammar: what the parser wanted, and what the writer probably meant."""

from bisect import bisect_right
from dataclasses import replace
from typing import Final

from intopy.languages.lua.syntax.dialects import version_of
from intopy.languages.lua.syntax.errors.lexical import explain_token
from intopy.languages.lua.syntax.errors.reference import near
from intopy.languages.lua.syntax.tokens import BLOCK_ENDS, KEYWORDS, TokenKind
from intopy.syntax.diagnostics import Diagnostic, Label, quote
from intopy.syntax.tokens import Token, TokenCursor

_Cursor = TokenCursor[TokenKind]

# Lua's message, and the code and the words for what was wanted.
_WANTED: Final = {
    "unexpected symbol": ("expected-expression", "an expression"),
    "syntax error": ("incomplete-statement", "an assignment or a call"),
    "<name> expected": ("expected-name", "a name"),
    "<name> or '...' expected": ("expected-name", "a parameter's name or '...'"),
    "function arguments expected": ("expected-arguments", "the method's arguments"),
    "<eof> expected": ("expected-end-of-file", "the end of the file"),
}
_CLOSERS: Final = {"(": ")", "{": "}", "repeat": "until"}
_COMMENT_HINT: Final = "a comment starts with '--'"
_FOREIGN_OPERATORS: Final = {
    "!=": "use '~=' for 'not equal'",
    "<>": "use '~=' for 'not equal'",
    "===": "use '==' for 'equal'",
    "&&": "use 'and' instead of '&&'",
    "||": "use 'or' instead of '||'",
    "**": "use '^' to raise to a power",
    "++": "Lua has no '++'; write 'x = x + 1'",
    "=>": "use '>=' to compare, or 'function(x) ... end' for a function",
    "=<": "use '<=' for 'less than or equal'",
    "/*": "a long comment goes between '--[[' and ']]'",
    **{
        f"{operator}=": f"Lua has no '{operator}='; write 'x = x {operator} y'"
        for operator in ("+", "-", "*", "/", "//", "%", "^", "..", "|", "&")
    },
}
_FOREIGN_WORDS: Final = {
    "continue": "Lua has no 'continue'; use 'goto continue' and a '::continue::' label",
    "import": "load a module with 'local name = require(\"name\")'",
    **dict.fromkeys(("elif", "elsif"), "write 'elseif'"),
    **dict.fromkeys(("var", "let", "const"), "declare a variable with 'local'"),
    **dict.fromkeys(("def", "fn", "func"), "define a function with 'function'"),
    **dict.fromkeys(("endif", "fi", "done"), "close a block with 'end'"),
}
# fmt: off
_FIELD_STARTS: Final = frozenset(
    ("name", "number", "string", "{", "[", "true", "false", "nil", "function", "#")
)
# fmt: on


def explain(cursor: _Cursor, message: str, statement: int) -> Diagnostic:
    """The current token is not what Lua's `message` asks for.

    `statement` is the index of the first token of the statement that holds it.
    """
    token = cursor.peek()
    if token.kind == "malformed":
        return explain_token(cursor.source, token)
    code, wanted = _WANTED.get(
        message, ("expected-token", message.removesuffix(" expected"))
    )
    if cursor.position == statement and message == "unexpected symbol":
        code, wanted = "expected-statement", "a statement"
    previous = cursor.peek(-1)
    labels = (Label(token.start, token.end),)
    if cursor.position > statement and (
        token.kind == "eof" or token.line > cursor.lines[cursor.position - 1]
    ):
        # What is missing belongs at the end of the line before.
        labels = (Label(previous.end, previous.end),)
    title = f"expected {wanted}, found {_describe(cursor, token)}"
    if message == "syntax error" and cursor.position == statement + 1:
        title = f"expected {wanted} after {_describe(cursor, previous)}"
        labels = (Label(previous.start, previous.end),)
    diagnostic = (
        _braced_block(cursor, statement)
        or _foreign_operator(cursor)
        or (explain_token(cursor.source, token) if token.kind == "stray" else None)
        or _end_taken_from_function(cursor, statement)
        or Diagnostic(code, title, labels, _hint(cursor, message, statement))
    )
    version = version_of(cursor.source)
    if version.quotes_every_token and message in ("<name> expected", "<eof> expected"):
        message = "'" + message.replace(" ", "' ")
    return replace(
        diagnostic,
        reference_message=message + near(token, version),
        reference_line=cursor.lines[cursor.position],
    )


def _foreign_operator(cursor: _Cursor) -> Diagnostic | None:
    for ahead in (0, -1):
        first, second = cursor.peek(ahead), cursor.peek(ahead + 1)
        operator = first.text + second.text
        if first.end == second.start and operator in _FOREIGN_OPERATORS:
            return Diagnostic(
                "foreign-operator",
                f"'{operator}' is not part of Lua",
                (Label(first.start, second.end),),
                _FOREIGN_OPERATORS[operator],
            )
    return None


def _braced_block(cursor: _Cursor, statement: int) -> Diagnostic | None:
    """`if (x) {` reads as a call with a table, so Lua stumbles only further on."""
    kinds = cursor.kinds
    brace = bisect_right(cursor.lines, cursor.lines[statement]) - 1
    if brace > cursor.position or kinds[brace] != "{":
        return None
    has_header = kinds[statement] in ("if", "elseif", "while", "for")
    if brace != statement and not (has_header and kinds[brace - 1] == ")"):
        return None
    if kinds[brace - 1] not in (")", "else", "do", "then"):
        return None
    return Diagnostic(
        "braced-block",
        "a block takes no braces",
        (Label(cursor.starts[brace], cursor.ends[brace]),),
        "write 'if ... then ... end', 'while ... do ... end' or 'function() ... end'",
    )


def _end_taken_from_function(cursor: _Cursor, statement: int) -> Diagnostic | None:
    """`end)` where a statement should start: the `end` closed some inner block."""
    token = cursor.peek()
    if statement != cursor.position or token.kind not in (")", "}", ","):
        return None
    opener, hint = _likely_unclosed(cursor, -1)
    if cursor.peek(-1).kind != "end" or opener < 0:
        return None
    return _unclosed(cursor, opener, Label(token.start, token.end), hint)


def _unclosed(cursor: _Cursor, opener: int, place: Label, hint: str) -> Diagnostic:
    opening = cursor.token(opener)
    closer = _CLOSERS.get(opening.kind, "end")
    title = f"expected '{closer}' to close the '{opening.text}' on line {opening.line}"
    labels = [place]
    if opening.line != cursor.source.line_of(place.start):
        labels.append(Label(opening.start, opening.end, "opened here"))
    code = "unclosed-block" if closer.isalpha() else "unclosed-bracket"
    return Diagnostic(code, title, tuple(labels), hint)


def explain_unclosed(
    cursor: _Cursor, closer: TokenKind, opener: int, line: int, statement: int
) -> Diagnostic:
    """The current token should have closed the one at index `opener`, on `line`."""
    opening = cursor.token(opener)
    plain = explain(cursor, f"'{closer}' expected", statement)
    token = cursor.peek()
    if token.kind == "malformed":
        return plain
    if line != plain.reference_line:
        aside = f"(to close '{opening.text}' at line {line})"
        message = f"'{closer}' expected {aside}{near(token, version_of(cursor.source))}"
        plain = replace(plain, reference_message=message)
    if plain.code != "expected-token":
        return plain
    is_block = closer in ("end", "until")
    hint = plain.hint
    if closer == "}" and token.kind in _FIELD_STARTS and _is_closed_later(cursor):
        end = cursor.peek(-1).end
        title = "expected ',' between the fields of a table"
        return replace(
            plain, code="missing-comma", title=title, labels=(Label(end, end),)
        )
    if is_block and token.kind in BLOCK_ENDS:
        opener, hint = _likely_unclosed(cursor, opener)
    elif is_block and (
        not cursor.starts_line(cursor.position)
        or cursor.indentation(cursor.position) > cursor.indentation(opener)
    ):
        return _after_return(cursor, plain)
    return replace(
        _unclosed(cursor, opener, plain.labels[0], hint),
        reference_message=plain.reference_message,
        reference_line=plain.reference_line,
    )


def explain_leftover(cursor: _Cursor) -> Diagnostic:
    """The main block has ended, but not the file."""
    token = cursor.peek()
    plain = explain(cursor, "<eof> expected", cursor.position)
    if token.kind in BLOCK_ENDS:
        title = f"this '{token.text}' has no open block to belong to"
        return replace(plain, code="unopened-block", title=title)
    is_plain = plain.code == "expected-end-of-file"
    return _after_return(cursor, plain) if is_plain else plain


def _after_return(cursor: _Cursor, plain: Diagnostic) -> Diagnostic:
    token = cursor.peek()
    before = cursor.peek(-2 if cursor.peek(-1).kind == ";" else -1)
    last = "break" if before.kind == "break" else "return"
    return replace(
        plain,
        code=f"statement-after-{last}",
        title=f"found {_describe(cursor, token)} after a '{last}' statement",
        labels=(Label(token.start, token.end),),
        hint=plain.hint
        or f"'{last}' must come last in its block; is an 'end' missing?",
    )


def _describe(cursor: _Cursor, token: Token[TokenKind]) -> str:
    if token.kind == "eof":
        return "the end of the file"
    return "a string" if token.kind == "string" else quote(cursor.source, token.text)


def _hint(cursor: _Cursor, message: str, statement: int) -> str:
    token, previous, first = cursor.peek(), cursor.peek(-1), cursor.token(statement)
    opens_body = message in ("'then' expected", "'do' expected")
    if token.kind == "=" and (opens_body or previous.kind != "=" and "')'" in message):
        return "use '==' to compare; '=' only assigns"
    if token == first and token.kind == "=" and previous.kind != "eof":
        return "use '==' to compare; '=' assigns only to a variable or a field"
    if opens_body and token.kind in (":", "do", "then"):
        return f"write {message.split()[0]} instead of '{token.text}'"
    if token.kind == "{" and (opens_body or token == first and previous.kind == ")"):
        return "a block takes no braces; it runs up to 'end'"
    if token == first and token.kind in ("//", "#"):
        return _COMMENT_HINT
    if token.kind == "[" and message == "unexpected symbol":
        return "write a list between braces: '{1, 2, 3}'"
    is_after_colon = previous.kind == ":" and cursor.peek(-3).kind in ("{", ",")
    if is_after_colon or token.kind in (":", "=") and "'}'" in message:
        return "write a field as 'name = value' or '[key] = value'"
    if token.kind in (":", ".") and previous.kind == "string":
        return "put a string in parentheses to index it: '(\"text\"):upper()'"
    if message == "function arguments expected":
        return "':' calls a method; use '.' to read a field"
    is_named = message.startswith("<name>") or cursor.peek(1).kind == "="
    if token.kind in KEYWORDS and is_named and previous.line == token.line:
        return f"'{token.text}' is a reserved word, so it can't be a name"
    if message == "syntax error" and token.kind in ("=", ","):
        return "only a variable or a field can be assigned to"
    if message == "syntax error" and token.kind == "==":
        return "use '=' to assign; '==' compares"
    line = first.line
    index = cursor.position - 1
    while index >= 0 and cursor.lines[index] >= line:
        if cursor.kinds[index] == "//" and cursor.kinds[index + 1] == "name":
            return _COMMENT_HINT + "; '//' divides"
        index -= 1
    return _word_hint(first.text) if message == "syntax error" else ""


def _word_hint(word: str) -> str:
    from difflib import get_close_matches

    if word in _FOREIGN_WORDS:
        return _FOREIGN_WORDS[word]
    similar = get_close_matches(word[:20].lower(), KEYWORDS, n=1, cutoff=0.75)
    similar += [keyword for keyword in KEYWORDS if sorted(keyword) == sorted(word)]
    return f"did you mean '{similar[0]}'?" if similar else ""


def _is_closed_later(cursor: _Cursor) -> bool:
    """Whether the innermost open brace has a partner further on."""
    rest = cursor.kinds[cursor.position :]
    return rest.count("}") > rest.count("{")


def _likely_unclosed(cursor: _Cursor, outermost: int) -> tuple[int, str]:
    """The block that took another's `end`, judged by layout, and a hint about it.

    An `outermost` of -1 stands for the whole file.
    """
    kinds = cursor.kinds
    opened = [outermost]
    # Loops that have yet to meet their own `do`.
    headers = {outermost} if kinds[outermost] in ("for", "while") else set()
    for index in range(outermost + 1, cursor.position):
        kind = kinds[index]
        if kind == "do" and opened[-1] in headers:
            headers.remove(opened[-1])
        elif kind in ("function", "if", "do", "for", "while", "repeat"):
            opened.append(index)
            if kind in ("for", "while"):
                headers.add(index)
        elif kind in ("end", "until") and len(opened) > 1:
            opener = opened.pop()
            if (
                kinds[opener - 1 : opener + 1] == ["else", "if"]
                and not cursor.starts_line(opener)
                and kinds[index + 1] != "end"
            ):
                return opener, "write 'elseif': 'else if' opens a second block"
            if not cursor.starts_line(index):
                continue
            if cursor.indentation(index) < cursor.indentation(opener):
                line = cursor.lines[index]
                return opener, (
                    f"by its indentation, the '{kind}' on line {line}"
                    " belongs to an outer block"
                )
    return outermost, ""
