"""A grammar as a module: its headers, its lexer, its parser's class and `parse`."""

import ast
from collections.abc import Iterable, Iterator
from os.path import basename
from typing import Final

from intopy.emit import build
from intopy.emit.comments import blank_line, docstring
from intopy.emit.translation import Options, Translation
from intopy.languages.grammar import python, types
from intopy.languages.grammar.checks import analyse
from intopy.languages.grammar.memos import needed_memos
from intopy.languages.grammar.methods import rule_methods
from intopy.languages.grammar.nodes import Grammar
from intopy.languages.grammar.state import Statements
from intopy.languages.grammar.types import Type
from intopy.languages.grammar.unit import RUNTIME, Unit, self_member, stored
from intopy.languages.grammar.vocabulary import FSTRING_PIECES, SOFT
from intopy.syntax.depth import on_fresh_stack
from intopy.syntax.source import Source

# A grammar may use these without importing them.
_IMPLICIT_MODULES: Final = ("ast", "sys", "tokenize")
_IMPLICIT_NAMES: Final = ("Any", "Optional", "ParseError", "Token", "main")


def translate(source: Source, options: Options) -> Translation:
    return on_fresh_stack(_translate, source)


def _translate(source: Source) -> Translation:
    analysis = analyse(source)
    grammar = analysis.grammar
    blocks = {
        name: (python.statements(code), code)
        for name in ("header", "subheader", "trailer")
        if (code := grammar.setting(name))
    }
    header_names = {
        name for tree, _ in blocks.values() for name in python.bound_names(tree)
    }
    class_name = _name(grammar, "class", "GeneratedParser")
    unit = Unit(source, analysis, header_names | {class_name})
    for name in ("FAILED", *_IMPLICIT_NAMES):
        unit.imported(name)

    def block(name: str) -> Statements:
        if name not in blocks:
            return []
        body = python.with_sites(*blocks[name], unit.sites).body
        code = [each for each in body if getattr(each, "module", "") != "__future__"]
        return [blank_line(), *code]

    headers = [*block("header"), *block("subheader")]
    body = [
        *headers,
        blank_line(),
        *_token_kinds(unit),
        _parser_class(unit, class_name),
        *_entry_point(unit, class_name),
        *(block("trailer") or [_main(unit)]),
    ]
    used = python.names_in(ast.Module(body, []))
    # What a header imports for itself needs no second import.
    used -= {
        alias.name
        for each in headers
        if isinstance(each, ast.ImportFrom) and each.module in ("typing", RUNTIME)
        for alias in each.names
        if alias.asname is None
    }
    modules = [name for name in _IMPLICIT_MODULES if name in used - header_names]
    head = [
        ast.ImportFrom("__future__", [ast.alias("annotations")], 0),
        blank_line(),
        *(ast.Import([ast.alias(name)]) for name in modules),
        *_imports(unit, used),
    ]
    return Translation(ast.Module(head + body, []), unit.sites)


def _imports(unit: Unit, used: set[str]) -> Statements:
    statements = unit.imports.statements(used)
    for each in statements:
        # A header may extend this, and give its subclass the same name.
        if isinstance(each, ast.ImportFrom) and each.module == RUNTIME:
            each.names += [ast.alias("Parser")] if "Parser" in used else []
            each.names.sort(key=lambda alias: (not alias.name.isupper(), alias.name))
    # The standard library's come first.
    return [*statements[1:], blank_line(), *statements[:1]]


def _name(grammar: Grammar, directive: str, default: str) -> str:
    code = grammar.setting(directive)
    return code.text if code else default


def _strings(texts: Iterable[str]) -> ast.expr:
    return build.tuple_of(map(build.constant, texts))


def _literal(unit: Unit, texts: Iterable[str]) -> ast.expr:
    members = _strings(texts)
    assert isinstance(members, ast.Tuple)
    only = members.elts[0] if len(members.elts) == 1 else members
    return build.subscript(build.name(unit.imported("Literal")), only)


def _token_kinds(unit: Unit) -> Statements:
    vocabulary = unit.analysis.vocabulary
    if not vocabulary.is_declared:
        return []
    kinds = _literal(unit, (kind for kind in vocabulary.kinds if kind != SOFT))
    return [build.assign("TokenKind", kinds, build.name(unit.imported("TypeAlias")))]


def _lexer_type(unit: Unit) -> ast.expr | None:
    if not unit.analysis.vocabulary.is_declared:
        return None
    lexer = unit.imported_type("DeclaredLexer", types.named("TokenKind"))
    return types.to_tree(unit.imported_type("ClassVar", lexer))


def _lexer(unit: Unit) -> ast.expr:
    vocabulary = unit.analysis.vocabulary
    literals = _strings(vocabulary.literals)
    if not vocabulary.is_declared:
        lexer = build.call(build.name(unit.imported("PythonLexer")), literals)
        if not vocabulary.mentioned.isdisjoint(FSTRING_PIECES):
            lexer.keywords.append(ast.keyword("splits_fstrings", build.constant(True)))
        return lexer
    patterns = ast.Dict(
        [build.constant(name) for name in vocabulary.patterns],
        [ast.Constant(pattern, build.RAW) for pattern in vocabulary.patterns.values()],
    )
    maker = build.name(unit.imported("DeclaredLexer"))
    skip = build.tuple_of(ast.Constant(each, build.RAW) for each in vocabulary.skip)
    return build.call(maker, patterns=patterns, literals=literals, skip=skip)


def _parser_class(unit: Unit, name: str) -> ast.stmt:
    analysis = unit.analysis
    memos = needed_memos(analysis, analysis.first_pass)
    methods = [
        method
        for rule in analysis.rules.values()
        for method in rule_methods(unit, rule, rule.name in memos)
    ]
    body = [
        build.assign("GRAMMAR", build.constant(basename(unit.source.name))),
        build.assign("LEXER", _lexer(unit), _lexer_type(unit)),
    ]
    if any(rule.is_invalid for rule in analysis.rules.values()):
        body.append(build.assign("HAS_INVALID_RULES", build.constant(True)))
        if later := needed_memos(analysis, analysis.second_pass) - memos:
            body.append(build.assign("SECOND_PASS_MEMOS", _strings(sorted(later))))
    for kinds, member in unit.kind_sets.items():
        members = ast.Set([build.constant(kind) for kind in sorted(kinds)])
        body.append(build.assign(member, build.call(build.name("frozenset"), members)))
    if tables := list(_tables(unit, memos)):
        inherited = build.attribute(build.call(build.name("super")), "reset")
        tables.insert(0, ast.Expr(build.call(inherited)))
        signature = build.parameters([ast.arg("self")])
        body.append(build.function("reset", signature, tables, build.constant(None)))
    base = build.name(_name(analysis.grammar, "base", "Parser"))
    return build.class_definition(name, base, [*body, *methods])


def _tables(unit: Unit, memos: set[str]) -> Iterator[ast.stmt]:
    analysis = unit.analysis
    numbers: dict[str, int] = {}
    for name in analysis.rules:
        table: ast.expr = ast.Dict([], [])
        if name in analysis.growing:
            number = numbers.setdefault(analysis.cycles[name][0], len(numbers))
            maker = unit.imported("Growth")
            table = build.call(build.name(maker), cycle=build.constant(number))
        elif name in memos:
            maker = unit.imported("Memo")
        else:
            continue
        result = unit.results.of_rule(name) or unit.imported_type("Failed")
        annotation = types.to_tree(types.named(maker, result))
        yield ast.AnnAssign(stored(self_member(f"memo_{name}")), annotation, table, 0)


def _entry_point(unit: Unit, class_name: str) -> Iterator[ast.stmt]:
    """`parse`, with one overload for each type that a rule can give."""
    analysis = unit.analysis
    by_type: dict[Type, list[str]] = {}
    for name in dict.fromkeys([analysis.start, *analysis.rules]):
        if name == analysis.start or not analysis.rules[name].is_invalid:
            by_type.setdefault(unit.results.of_rule(name) or types.OBJECT, []).append(
                name
            )

    def definition(
        start: ast.expr, has_default: bool, result: Type, body: Statements
    ) -> ast.FunctionDef:
        arguments = [ast.arg("text", build.name("str")), ast.arg("start", start)]
        defaults = [build.constant(analysis.start)] if has_default else []
        signature = build.parameters(arguments, defaults)
        signature.kwonlyargs = [ast.arg("filename", build.name("str"))]
        signature.kw_defaults = [build.constant("<string>")]
        return build.function("parse", signature, body, types.to_tree(result))

    variants = [(_literal(unit, names), result) for result, names in by_type.items()]
    variants.append((build.name("str"), types.OBJECT))
    for index, (start, result) in enumerate(variants):
        variant = definition(start, index == 0, result, [ast.Expr(ast.Constant(...))])
        variant.decorator_list.append(build.name(unit.imported("overload")))
        yield variant
    parser = build.call(
        build.name(class_name), build.name("text"), filename=build.name("filename")
    )
    result_of_run = build.call(build.attribute(parser, "run"), build.name("start"))
    summary = docstring("What a rule makes of the whole text. Raises `ParseError`.")
    body = [*filter(None, [summary]), ast.Return(result_of_run)]
    yield definition(build.name("str"), True, types.OBJECT, body)


def _main(unit: Unit) -> ast.stmt:
    start = build.call(build.name(unit.imported("main")), build.name("parse"))
    return build.if_main(ast.Expr(start))
