"""The REPL's view of an open environment."""

from __future__ import annotations

from types import CodeType

from intopy.emit.translation import Options, Translation
from intopy.languages.scheme.evaluation import OpenEnvironment
from intopy.languages.scheme.reading import read_document, scheme_source
from intopy.runtime.scheme.calls import spread
from intopy.runtime.scheme.control import drive, restoring
from intopy.runtime.scheme.errors import SCHEME_ERRORS
from intopy.runtime.scheme.evaluation import interact_in
from intopy.runtime.scheme.printer import to_text
from intopy.runtime.scheme.program import report_error
from intopy.runtime.scheme.values import Value
from intopy.syntax.diagnostics import SourceError


class SchemeSession:
    def __init__(self) -> None:
        self._environment = OpenEnvironment()
        interact_in(self._environment)

    def is_complete(self, data: bytes) -> bool:
        try:
            read_document(scheme_source("stdin", data))
        except SourceError as error:
            return not error.diagnostics[0].code.startswith("unclosed")
        return True

    def translate(
        self, data: bytes, options: Options, name: str = "stdin"
    ) -> Translation:
        source = scheme_source(name, data)
        if options.is_direct:
            return self._environment.translate_source(source, options)
        with self._environment.dry_run():
            return self._environment.translate_source(source, options)

    def run(self, code: CodeType, sites: bytes) -> Value:
        return drive(lambda: self._environment.run(code, sites))

    def execute(self, code: CodeType, sites: bytes) -> bool:
        try:
            with restoring():
                results = spread(self.run(code, sites))
        except SCHEME_ERRORS as exception:
            report_error(exception)
            return False
        for result in results:
            if result is not None:
                print(to_text(result))
        return True

    def close(self) -> None:
        pass
