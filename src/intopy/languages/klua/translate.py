"""Once Klua has a tree, everything is Lua's."""

from intopy.emit.translation import Options, Translation
from intopy.languages.klua.parser import parse
from intopy.languages.lua.translate import translate_tree
from intopy.syntax.source import Source


def translate(source: Source, options: Options) -> Translation:
    return translate_tree(parse(source), source, options)
