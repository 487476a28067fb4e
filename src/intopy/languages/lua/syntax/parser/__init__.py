"""From Lua's tokens to its syntax tree, by recursive descent."""

from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.lexer import scan
from intopy.languages.lua.syntax.parser.statements import StatementParser
from intopy.languages.lua.syntax.strings import comment_text
from intopy.runtime.lua.core.versions import Version
from intopy.syntax.diagnostics import MAXIMUM_ERRORS, SourceError
from intopy.syntax.source import Source


def parse(source: Source, keeps_comments: bool = True) -> nodes.Chunk:
    """Raises `SourceError`, whose first diagnostic is the one that Lua would give."""
    table = scan(source)
    parser = StatementParser(table.without("comment"))
    chunk = nodes.Chunk(parser.main_function(), [])
    if parser.faults:
        from intopy.languages.lua.scopes import scope_faults
        from intopy.languages.lua.syntax.errors.lexical import not_text

        # Lua checks scopes as it parses, so such a fault may come first.
        stop = parser.first_fault - (parser.kinds[parser.first_fault] == "malformed")
        earlier = [fault for at, fault in scope_faults(chunk, source) if at <= stop]
        faults = (earlier + parser.faults)[:MAXIMUM_ERRORS]
        summary = not_text(table, faults[0])
        raise SourceError(source, [summary] if summary else faults)
    if not keeps_comments:
        return chunk
    comments = table.only("comment")
    chunk.comments = [
        nodes.Comment(start, end, source.line_of(start), *comment_text(text))
        for text, start, end in zip(
            comments.texts, comments.starts, comments.ends, strict=True
        )
    ]
    return chunk


def has_fault_before_end(text: str, version: Version) -> bool:
    """Whether the start of a chunk has a fault that no more text could change."""
    from intopy.languages.lua.scopes import scope_faults

    source = Source("", text, is_bytes=True, dialect=version.dialect)
    parser = StatementParser(scan(source).without("comment"))
    faults = scope_faults(nodes.Chunk(parser.main_function(), []), source)
    stop = parser.first_fault if parser.faults else parser.last
    return parser.ends[min([stop, *(at for at, _ in faults)])] < len(text)
