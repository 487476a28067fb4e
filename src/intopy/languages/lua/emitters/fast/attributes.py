"""The field names that Python could mistake for attributes of a value's own.

Reading any other name from what is not a table fails, so it needs no guard. Stored
files rely on that: a new attribute of a userdata or a coroutine must end in "_".
"""

from typing import Final

_OF_NUMBERS: Final = """
    as_integer_ratio bit_count bit_length conjugate denominator from_bytes from_number
    fromhex hex imag is_integer numerator real to_bytes
"""
_OF_STRINGS: Final = """
    capitalize casefold center count encode endswith expandtabs find format format_map
    index isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric
    isprintable isspace istitle isupper join ljust lower lstrip maketrans partition
    removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split
    splitlines startswith strip swapcase title translate upper zfill
"""
_OF_USERDATA: Final = """
    _ahead _bytes_ahead _forget_ahead _position _refill _room _text _unread _unwritten
    _write_out access advance buffering close descriptor discard draw fetch flush
    is_open metatable must_flush peek places process read read_line seek words write
"""
_OF_COROUTINES: Final = """
    _adopt _prepare _record close fiber frame function is_yieldable resume status switch
    wrapped
"""
_TAKEN: Final = frozenset(
    f"{_OF_NUMBERS} {_OF_STRINGS} {_OF_USERDATA} {_OF_COROUTINES}".split()
)
_OF_FILES: Final = "close flush lines read seek setvbuf write"
_ADDED_TO_STRINGS: Final = """
    capitalize chars ends ends_with endswith endsWith escape lstrip ltrim replace rstrip
    rtrim split starts starts_with startswith startsWith strip trim
"""
STRING_METHODS: Final = frozenset(
    {"byte", "find", "format", "gmatch", "gsub", "len", "lower", "match", "rep"}
    | {"reverse", "sub", "upper", "pack", "unpack"}
)
_FOREIGN_METHODS: Final = STRING_METHODS | {*f"{_OF_FILES} {_ADDED_TO_STRINGS}".split()}


def only_tables_have(name: str) -> bool:
    return name not in _TAKEN and not name.endswith("_")


def may_be_foreign_method(name: str) -> bool:
    """Whether its receiver is often a string or a file."""
    return name in _FOREIGN_METHODS
