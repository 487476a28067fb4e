"""The ways in which versions of Lua differ, each with Lua 5.4's value.

The runtime and the compiler both read these. Code asks for a trait, and never compares
names or numbers.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

from intopy.runtime.typed_lua import numerals


class SourceRoom(NamedTuple):
    """How much of a chunk's name a message shows: whole, and once it is cut."""

    whole_path: int = 59
    path: int = 56
    whole_text: int = 44
    text: int = 45
    line_ends: str = "\n"
    # How much more a syntax error shows.
    for_parser: int = 0


class Version(NamedTuple):
    """Each default is Lua 5.4's."""

    # As `--lua` takes it.
    name: str = "5.4"
    title: str = "Lua 5.4"
    # The release of the language, as in `_VERSION` and the folders of `package.path`.
    release: str = "5.4"
    # The packages of `runtime.lua.changes` that alter the library. A later one wins.
    changes: tuple[str, ...] = ()
    # The library's tables, other than those that every version has.
    extra_tables: tuple[str, ...] = ("utf8",)

    # Numbers.
    has_integers: bool = True
    parse_number: Callable[[str], int | float | None] = numerals.parse_number
    format_number: Callable[[int | float], str] = numerals.format_number
    # Whether strings have metamethods for arithmetic. If not, operators convert them.
    has_string_metamethods: bool = True
    # Whether `x - 0` is compiled as `x + 0`.
    subtracts_by_adding: bool = True
    # Whether `next` gives -0 for an entry that was made with that key.
    keeps_minus_zero_keys: bool = False
    # Whether every constant zero in a function has the sign of the first.
    shares_zero_constants: bool = False
    # The results that the compiler leaves to run time, though the operands are known.
    unfolded_floats: tuple[str, ...] = ("nan", "0.0", "-0.0")
    # Whether a `for` whose step is zero is an error.
    refuses_zero_step: bool = True
    # Whether `%d` and `%x` refuse a number that C's type can't hold, or cast it.
    checks_formatted_integers: bool = True

    # Syntax.
    has_goto: bool = True
    # `<const>` and `<close>`.
    has_attributes: bool = True
    # The `global` statement, and an attribute for a whole list of names.
    has_global_declarations: bool = False
    has_named_varargs: bool = False
    has_constant_loop_variables: bool = False
    # If not, `goto` is a name wherever it doesn't start a jump.
    reserves_goto: bool = True
    # Whether a label must differ from those of outer blocks too.
    has_unique_labels: bool = True
    has_empty_statements: bool = True
    # Statements after a `break`, and a call whose `(` starts a line.
    has_free_layout: bool = True
    # Which of `\x`, `\z` and `\u` it has. With none, an unknown escape is its letter.
    escapes: str = "xzu"
    code_points: tuple[range, ...] = (range(2**31),)
    refuses_nested_brackets: bool = False
    # Whether each byte above 127 is a letter.
    has_wide_names: bool = False
    # What a numeral's token takes: see `syntax.lexer`.
    numerals: Literal["digits and a letter", "digits", "decimal", "word"] = (
        "digits and a letter"
    )
    max_upvalues: int = 255
    max_registers: int = 254
    # The values of one `return`, where registers allow more.
    max_returned: int = 255

    # Semantics.
    # Each function has its own table of globals, and `_ENV` is an ordinary name.
    has_function_environments: bool = False
    # A vararg function has a local `arg`, which holds its values unless it uses `...`.
    has_implicit_arg: bool = False
    # Which of `__gc`, `__ipairs`, `__len`, `__name` and `__pairs` a table can have.
    table_events: str = "__gc __len __name __pairs"
    # The comparisons whose operands must both have the same metamethod.
    shared_events: str = ""
    # Whether a `__call` may be a value with a `__call` of its own.
    chains_calls: bool = True
    max_call_chain: int | None = None
    # When `upvalue[key] = value` reads the upvalue. "for names" is at the store for a
    # constant string, and otherwise after the key.
    reads_upvalue_table: Literal["first", "for names", "at the store"] = "for names"
    # Whether `debug` and errors tell apart the arguments that `__call` has added.
    counts_extra_arguments: bool = False
    max_index_chain: int = 2000
    # Whether `__newindex` may be given a key of nil or NaN.
    passes_bad_keys: bool = True
    # What a tail call leaves on the stack, and whether one to the library is made.
    tail_calls: Literal["marked", "counted", "traceless"] = "marked"
    # Whether `a <= b` is `not (b < a)` for want of an `__le`.
    derives_at_most: bool = True
    # Whether an error of nil becomes a message, and `__close` gets no nil for none.
    has_nil_errors: bool = True
    # If not, a finalizer's error is the collector's, and only a function is one.
    has_warnings: bool = True

    # The library, where its usual case is the same.
    # Whether `ipairs` and the `table` library ignore `__index` and `__newindex`.
    has_raw_sequences: bool = False
    # Whether `table.insert` and `table.remove` refuse a position out of bounds.
    checks_positions: bool = True
    # Which results of `__tostring` come from `tostring` as they are.
    descriptions: Literal["strings", "no number", "any"] = "strings"
    # Whether `error` gives a number a position, as it does a string.
    positions_numbers: bool = False
    # Whether `assert` wants a string, and `coroutine.wrap` makes one of a number.
    asserts_strings: bool = False
    # `require` goes by `package.loaders` and `package.preload`, looks in the current
    # folder first, marks a module that it is loading, and passes on only the name.
    has_loaders: bool = False
    # Whether `debug.traceback(nil)` gives a traceback, or nil.
    traces_nil: bool = True
    # The options of `debug.getinfo`, and whether its "u" tells of parameters.
    info_options: str = "SlnrutLf"
    describes_parameters: bool = True
    # How many results a library function may give, with its arguments.
    max_results: int = 1_000_000
    # How far past 5.4's limits `table.sort` searches before it blames the order.
    sorting_slack: int = 0
    has_rep_separator: bool = True
    # What `select` and `string.char` make of a number that C's `int` can't hold.
    wide_arguments: Literal["kept", "wrapped", "lowest"] = "kept"
    # Whether `pairs()` and `ipairs()` ask for a table, or for any value.
    names_missing_table: bool = True
    # Whether `assert` needs an argument, and a negative count stops `gsub` at once.
    checks_counts: bool = True
    # If not, `math.fmod`, `math.atan2` and `table.concat` check the second one first.
    checks_arguments_in_order: bool = True
    # Whether `string.len` and some of `table` are in Lua, where no value is nil.
    has_library_in_lua: bool = False
    # If not, the message of `assert` ends at its first zero byte.
    asserts_zeros: bool = True
    # If not, `print` ends each value at its first zero byte.
    prints_zeros: bool = True
    # The conversions of `string.format`, where `checks_format_flags` is false.
    conversions: str = "aAcdeEfgGioqsuxX"
    # If so, it takes any number of flags, and reads a conversion before its argument.
    has_own_printf: bool = False
    # What `%q` writes: any constant, only a string, or one with the fewest escapes.
    quoting: Literal["constants", "any as text", "text", "raw text"] = "constants"
    # What `%s` makes of a zero byte, and whether it takes only strings and numbers.
    formats_zeros: Literal["alone", "as the end", "as they are"] = "alone"
    formats_only_text: bool = False
    # The formats of `read`, whether they need their star, and whether `lines` has them.
    read_formats: str = "alLn"
    reads_without_star: bool = True
    has_line_formats: bool = True
    # If not, a date that can't be is nil, and `os.time` takes what it can of a table.
    checks_dates: bool = True
    # `write` and a pipe's `close` give true, `os.execute` gives C's status, and modes
    # and date formats are left to C.
    has_bare_system_calls: bool = False
    # Whether an empty match may start where the last match ended.
    repeats_matches: bool = False
    # A zero byte ends a pattern, `%` escapes anything in a replacement, and a search
    # that would start past the end starts there.
    has_loose_patterns: bool = False
    # Whether `%g` is a class.
    has_printable_class: bool = True
    # With a fourth, `__pairs` may give a loop a value to close.
    pairs_results: int = 3
    # Those of `collectgarbage`, but for "collect", "count", "stop", "restart", "step".
    collector_options: str = "isrunning setpause setstepmul generational incremental"
    # Whether `require` also gives what its searcher found. If not, each searcher also
    # starts its own lines of a message.
    has_loader_data: bool = True
    has_gmatch_start: bool = True
    # Whether `table.unpack` always asks for the length, which a string has too.
    measures_unpacked: bool = False
    # Whether `utf8` refuses surrogates, unless it is asked to be lax.
    has_lax_utf8: bool = True
    # Whether `string.format` refuses a flag that its conversion has no use for.
    checks_format_flags: bool = True
    # Whether `string.unpack` reads from the first byte for any position before it.
    clamps_unpacking: bool = True
    max_string_size: int = 2**31 - 1
    # Whether `os.time` reads the seconds first, and allows half of C's range.
    reads_dates_backwards: bool = False
    # Whether `string.dump` of a builtin, or `load`'s mode "B", is a bad argument.
    checks_dump_arguments: bool = False
    # Whether `debug.upvalueid` refuses an index, or gives nil for it.
    checks_upvalue_ids: bool = False
    # Whether `write` spells a float as `tostring` does, and counts bytes if it fails.
    writes_as_text: bool = False

    # The wording of errors. `wording` has the messages themselves.
    # Whether even `<eof>` and `<name>` are in quotes.
    quotes_every_token: bool = False
    # The line of a call: that of its arguments, or of its first token.
    blames_start_of_call: bool = False
    # The line of an operation: that of its operator, or of its last token.
    blames_end_of_operation: bool = False
    # When a jump that can't land is reported, and on which line.
    blames_jump: Literal["function's end", "at once", "jump"] = "function's end"
    # A fault of scope is found at once, and blamed on the last token that was taken.
    blames_last_token: bool = False
    # When a traceback calls a function by the name that a loaded module has for it.
    names_loaded_functions: Literal["always", "if unnamed", "never"] = "always"
    # How many levels a traceback shows from each end of a long stack.
    traced_levels: tuple[int, int] = (10, 11)
    # The kinds of name that an error leaves out.
    unnamed_kinds: tuple[str, ...] = ()
    # What `debug` says has called a loop's iterator.
    iterator_name: tuple[str, str] = ("for iterator", "for iterator")
    # What `debug` puts before an event's name, or None if it names no metamethod.
    event_prefix: str | None = ""
    # Which operand of `and` and `or` an error names, as it reads the bytecode: one that
    # must be the value, the one that every jump leads to, or the last.
    named_operand: Literal["certain", "jumped to", "last"] = "certain"
    # Whether an operator's constant operand has a name.
    names_constant_operands: bool = True
    # Whether a traceback takes the caller's name for a function before a module's.
    prefers_called_name: bool = False
    # Whether `table.remove` calls a bad position its first argument.
    blames_table_for_removal: bool = False
    source_room: SourceRoom = SourceRoom()

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def searchers_field(self) -> str:
        return "loaders" if self.has_loaders else "searchers"

    @property
    def shows_floats_as_usual(self) -> bool:
        """Whether a float's text is that of Lua 5.4, which a port's helpers assume."""
        return self.format_number is numerals.format_number

    @property
    def dialect(self) -> str:
        """What sources and generated files record, which for 5.4 is nothing."""
        return "" if self.name == "5.4" else self.name
