"""Numbers as Lua 5.5 writes them, which is so that they read back the same."""

from intopy.runtime.typed_lua.numerals import format_number


def format_distinctly(number: int | float) -> str:
    if type(number) is not float or number != number:
        return format_number(number)
    text = f"{number:.15g}"
    if float(text) != number:
        text = f"{number:.17g}"
    return f"{text}.0" if text.lstrip("-").isdigit() else text
