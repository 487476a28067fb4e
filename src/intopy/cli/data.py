"""`intopy data`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from intopy.cli.common import (
    STANDARD_STREAM,
    UsageError,
    add_version_option,
    display_name,
    read,
    show,
)
from intopy.host.errors import Failure
from intopy.languages import registry

SUMMARY = "turn a Lua data file into JSON, or JSON into Lua"
EXAMPLES = """\
examples:
  intopy data save.lua                      print what it returns or assigns, as JSON
  intopy data save.lua --encoding cp1252
  intopy data save.lua --names 'Sword = 1'  for a name that only the game defines
  intopy data save.json -o new.lua          a file that returns the value
  intopy data save.json --globals           a global for each key"""


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a file, or - for standard input")
    add("-o", "--output", metavar="OUT", help="the file to write, whole or not at all")
    add("--force", action="store_true", help="overwrite an edited or foreign OUT")
    add(
        "--to",
        choices=("json", "lua"),
        help="what to write (default: lua for a .json file, and otherwise json)",
    )
    add(
        "--encoding",
        type=_encoding,
        default="utf-8",
        help="of the text in Lua's strings (default: utf-8)",
    )
    add(
        "--names",
        action="append",
        default=[],
        metavar="LUA",
        help="assignments to the globals that the file uses but doesn't define",
    )
    add(
        "--max-memory",
        type=_mebibytes,
        metavar="MIB",
        help="what a file that computes may keep in memory (default: 256)",
    )
    add("--no-limits", action="store_true", help="let a file compute without bound")
    add("--globals", action="store_true", help="write Lua that assigns globals")
    add("--drop-null", action="store_true", help="leave JSON's nulls out of the Lua")
    add(
        "--keys",
        choices=("numbers", "strings"),
        help='what keys of JSON such as "5" and "true" are in Lua',
    )
    add_version_option(parser)


def _encoding(name: str) -> str:
    from intopy.data import check_encoding

    try:
        check_encoding(name)
    except (LookupError, ValueError) as error:
        raise ArgumentTypeError(str(error)) from None
    return name


def _mebibytes(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        raise ArgumentTypeError("give a whole number of MiB, above 0")
    return int(text) << 20


def execute(options: Namespace) -> int:
    from pathlib import Path

    from intopy.host import outputs
    from intopy.lua import LuaError, LuaSyntaxError

    options.lua = options.lua or registry.USUAL_LUA
    is_json = options.file.lower().endswith(".json")
    writes_lua = options.to == "lua" if options.to else is_json
    if not writes_lua and (options.globals or options.drop_null or options.keys):
        raise UsageError(
            "--globals, --drop-null and --keys are for turning JSON into Lua"
        )
    if writes_lua and options.names:
        raise UsageError("--names is for turning Lua into JSON")
    if options.output == "":
        raise UsageError("OUT is empty")
    convert = _as_lua if writes_lua else _as_json
    try:
        text = convert(read(options.file), display_name(options.file), options)
    except LuaSyntaxError as error:
        print(error, file=sys.stderr)
        return 1
    except LuaError as error:
        raise Failure(str(error)) from None
    if options.output in (None, STANDARD_STREAM):
        show(text)
    else:
        target, source = Path(options.output), Path(options.file)
        outputs.write_data(target, text.encode(), source, force=options.force)
    return 0


def _as_json(content: bytes, name: str, options: Namespace) -> str:
    from intopy.data import MAX_SECONDS, loads
    from intopy.data.json_text import to_json

    seconds = None if options.no_limits else MAX_SECONDS
    names = (
        _names("\n".join(options.names), options.encoding, options.lua)
        if options.names
        else {}
    )
    value = loads(
        content,
        encoding=options.encoding,
        names=names,
        max_seconds=seconds,
        max_memory=options.max_memory,
        name=name,
        version=options.lua,
    )
    return to_json(value, name)


def _names(text: str, encoding: str, version: str) -> dict[str, object]:
    from intopy.data import loads
    from intopy.data.errors import is_name
    from intopy.data.instrumentation import assigned_names

    values = loads(text, encoding=encoding, name="--names", version=version)
    if not isinstance(values, dict) or not all(is_name(str(key)) for key in values):
        raise UsageError("--names takes assignments, as in --names 'Sword = 1'")
    # One that is set to nil is defined too.
    return (
        dict.fromkeys(assigned_names(text.encode(encoding, "surrogateescape"), version))
        | values
    )


def _as_lua(content: bytes, name: str, options: Namespace) -> str:
    from intopy.data.json_text import from_json
    from intopy.lua import LuaDataError, dumps

    value = from_json(content, name, options.keys)
    try:
        return dumps(
            value,
            as_globals=options.globals,
            drop_none=options.drop_null,
            encoding=options.encoding,
            version=options.lua,
        )
    except LuaDataError as error:
        raise Failure(f"{name}: {error}") from None
