"""Running Scheme inside the test's own process, in each form of its translation."""

import contextlib
import io

from intopy.host.compiling import compile_source
from intopy.host.generating import generate
from intopy.languages.scheme.reading import scheme_source
from intopy.runtime.generated import ORIGIN_KEY, Origin, main_namespace
from intopy.runtime.scheme.control import restoring
from intopy.runtime.scheme.errors import SCHEME_ERRORS, condition_of
from intopy.runtime.scheme.printer import describe

FORMS = ("run", "plain", "optimised")


def python_of(text, optimise=False):
    return generate("test.scm", text.encode(), "scheme", "script", optimise)


def output_of(text, form="run"):
    """What a program prints, and then the message of any error that ends it."""
    if form == "run":
        source = scheme_source("test.scm", text.encode())
        compiled = compile_source(source, "scheme", "main")
        code, namespace = compiled.code, main_namespace("test.scm", compiled.sites)
    else:
        code = compile(python_of(text, form == "optimised"), "test.py", "exec")
        namespace = {ORIGIN_KEY: Origin("test.scm", "")}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            with restoring():
                exec(code, namespace)
        except SCHEME_ERRORS as exception:
            print("error:", describe(condition_of(exception)), end="")
    return printed.getvalue()
