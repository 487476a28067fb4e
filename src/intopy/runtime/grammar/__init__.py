"""What a parser generated from a grammar imports."""

from intopy.runtime.grammar.declared_tokens import DeclaredLexer
from intopy.runtime.grammar.errors import ParseError
from intopy.runtime.grammar.parser import Parser
from intopy.runtime.grammar.program import main
from intopy.runtime.grammar.python_tokens import PythonLexer
from intopy.runtime.grammar.results import FAILED, Failed, Growth, Memo
from intopy.runtime.grammar.tokens import Token

__all__ = [
    "FAILED",
    "DeclaredLexer",
    "Failed",
    "Growth",
    "Memo",
    "ParseError",
    "Parser",
    "PythonLexer",
    "Token",
    "main",
]
