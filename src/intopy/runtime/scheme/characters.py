"""The names and escapes of characters, which the reader and the printer share."""

from typing import Final

CHARACTER_NAMES: Final = {
    "alarm": "\a",
    "backspace": "\b",
    "delete": "\x7f",
    "escape": "\x1b",
    "newline": "\n",
    "null": "\0",
    "return": "\r",
    "space": " ",
    "tab": "\t",
}
ESCAPES: Final = {"a": "\a", "b": "\b", "t": "\t", "n": "\n", "r": "\r"}
