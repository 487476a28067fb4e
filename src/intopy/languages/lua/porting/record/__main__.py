"""The process of a recorded run: see `running`, which gives it its arguments."""

from __future__ import annotations

import os
import pickle
import sys
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path

from intopy.emit.translation import Options, Translation
from intopy.languages.lua.passes.recording import Probes, add_probes
from intopy.languages.lua.porting.record.library_changes import watch_library
from intopy.languages.lua.porting.record.summarising import summarise
from intopy.languages.lua.porting.splicing import parse_spliced
from intopy.languages.lua.translate import translate_tree
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.versions import VERSIONS
from intopy.runtime.lua.startup.program import run_program
from intopy.syntax.source import Source


def translate_with_probes(
    probes: Probes, name: str, spliced: Source | None, source: Source, options: Options
) -> Translation:
    if spliced is not None:
        source = replace(spliced, name=source.name)
    return translate_tree(
        parse_spliced(source, False),
        source,
        replace(options, recorded_as=name),
        instrument=partial(add_probes, name, probes),
    )


def main(request: str, answer: str, version: str, script: str, *arguments: str) -> int:
    names, spliced, watches_library = pickle.loads(Path(request).read_bytes())
    probes = Probes()
    translators = {
        path: partial(translate_with_probes, probes, name, spliced.get(name))
        for path, name in names.items()
    }
    stored: set[str] | None = None

    def translator_of(path: str) -> Hashable:
        nonlocal stored
        if watches_library and stored is None:
            stored = watch_library(current_state())
        return translators.get(os.path.realpath(path))

    status = run_program(
        script, arguments, translator_of=translator_of, version=VERSIONS[version]
    )
    record = replace(summarise(probes), library_stores=frozenset(stored or ()))
    # A record that is cut short must not be found.
    draft = Path(f"{answer}.part")
    draft.write_bytes(pickle.dumps(record))
    draft.rename(answer)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
