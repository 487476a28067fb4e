"""`intopy ast`."""

from argparse import ArgumentParser, Namespace

from intopy.cli.common import add_language_option, language_of, read_source, show
from intopy.languages import registry

SUMMARY = "show a source's syntax tree, or that of its Python"
EXAMPLES = """\
examples:
  intopy ast game.lua
  intopy ast game.lua --python"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file, or - for standard input")
    parser.add_argument(
        "--python", action="store_true", help="show the tree of the translation"
    )
    add_language_option(parser)


def execute(options: Namespace) -> int:
    from intopy.syntax.dump import dump

    name = language_of(options.file, options.lang)
    source = read_source(options.file, name)
    if options.python:
        from intopy.emit.ast_records import as_dataclasses
        from intopy.emit.translation import Options

        tree = as_dataclasses(registry.load(name).translate(source, Options()).module)
    else:
        tree = registry.load(name).parse(source)
    show(dump(tree) + "\n")
    return 0
