"""`intopy ast`."""

from argparse import ArgumentParser, Namespace

from intopy.cli.common import add_language_option, language_of, read_source, show
from intopy.host.errors import Failure
from intopy.languages import registry

SUMMARY = "show a source's syntax tree, its IR, or the tree of its Python"
EXAMPLES = """\
examples:
  intopy ast game.lua
  intopy ast game.lua --python"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file, or - for standard input")
    stage = parser.add_mutually_exclusive_group()
    stage.add_argument(
        "--ir",
        action="store_true",
        help="show the intermediate representation, with its types",
    )
    stage.add_argument(
        "--python", action="store_true", help="show the tree of the translation"
    )
    add_language_option(parser)


def execute(options: Namespace) -> int:
    from intopy.syntax.dump import dump

    name = language_of(options.file, options.lang, options.lua)
    language, source = registry.load(name), read_source(options.file, name)
    if options.ir:
        dump_ir: registry.DumpIR | None = getattr(language, "dump_ir", None)
        if dump_ir is None:
            raise Failure(f"{name} has no intermediate representation for --ir to show")
        text = dump_ir(source)
    elif options.python:
        from intopy.emit.ast_records import as_dataclasses
        from intopy.emit.translation import Options

        text = dump(as_dataclasses(language.translate(source, Options()).module))
    else:
        text = dump(language.parse(source))
    show(text + "\n")
    return 0
