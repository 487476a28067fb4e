"""Running Monkey in this process, in each form that intopy gives it."""

import contextlib
import io

from intopy.emit.translation import Options
from intopy.emit.unparsing import unparse
from intopy.host.bytecode import build, compile_translation
from intopy.languages.monkey import nodes
from intopy.languages.monkey.evaluator import Evaluator
from intopy.languages.monkey.language import LANGUAGE
from intopy.languages.monkey.macros import expand
from intopy.languages.monkey.parser import parse
from intopy.languages.monkey.session import MonkeySession
from intopy.runtime.generated import main_namespace
from intopy.runtime.monkey import MonkeyError
from intopy.syntax.source import Source

FORMS = ["main", "library", "session", "plain", "optimised"]


def outcome(text, form):
    """What a program prints, and then the error that ends it, if any."""
    source = Source("test.monkey", text)
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            _run(source, form)
    except MonkeyError as error:
        printed.write(f"ERROR: {error}\n")
    return printed.getvalue()


def _run(source, form):
    if form == "session":
        session = MonkeySession()
        options = Options("library", optimise=True, is_direct=True)
        translation = session.translate(source.text.encode(), options)
        session.run(*compile_translation(translation, source.name))
    elif form in ("main", "library"):
        exec(build(source, "monkey", form)[0], {})
    else:
        options = Options("script", optimise=form == "optimised")
        module = LANGUAGE.translate(source, options).module
        exec(unparse(module), main_namespace(source.name, b""))


def interpreted(text):
    """The outcome by the evaluator of macros, which has no analysis to get wrong."""
    source = Source("test.monkey", text)
    main = nodes.Function(0, 0, [], expand(parse(source), source, {}))
    evaluator = Evaluator()
    try:
        evaluator.expand(main, nodes.Call(0, 0, main, []))
    except MonkeyError as error:
        evaluator.printed.append(f"ERROR: {error}")
    return "".join(f"{line}\n" for line in evaluator.printed)
