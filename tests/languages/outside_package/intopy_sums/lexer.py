from intopy.syntax.parsing import stray_character
from intopy.syntax.tokens import Lexer


def classify(text):
    is_number = text.isascii() and text.isdigit()
    return "number" if is_number else {"+": "+", "": "eof"}.get(text, "stray")


LEXER = Lexer(r"\s*", "[0-9]{1,18}", classify)
FAULTY = {"stray": stray_character}
