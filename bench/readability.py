"""How long, how well commented and how narrowly typed the plain output is.

python -m bench.readability /usr/share/lua
"""

from __future__ import annotations

import argparse
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from intopy.emit.translation import Options
from intopy.host import transpiling
from intopy.languages import registry
from intopy.languages.lua.emitters.readable import ReadableEmitter
from intopy.languages.lua.emitters.readable.statics import is_shown, of_result
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.parser import parse
from intopy.languages.lua.translate import lower_tree
from intopy.syntax.source import Source


def generated(path: Path) -> str:
    job = transpiling.Job(path.name, path.read_bytes(), "lua", "library", False)
    return (transpiling.cached(job) or transpiling.translate(job)).decode()


def _source(path: Path) -> Source:
    return registry.load("lua").read(path.name, path.read_bytes())


def non_blank_lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.split("\n"))


def _words(text: str) -> list[str]:
    """Without tags such as `@param`, which a docstring spells in its own way."""
    return re.findall(r"[A-Za-z0-9]+", re.sub(r"@\w+(\[opt\w*)?|\\+", " ", text))


def lost_comments(path: Path, output: str) -> list[str]:
    """The source's comments that lost a word on the way into the output."""
    prose = re.findall(r'(?s)""".*?"""|#[^\n]*', output.partition("# intopy-map")[0])
    left = Counter(re.findall(r"[A-Za-z0-9]+", " ".join(prose)))
    source, lost = _source(path), []
    for comment in parse(source).comments:
        words = _words(source.decode(comment.text))
        left.subtract(words)
        if any(left[word] < 0 for word in words):
            left.update(words)
            lost.append(comment.text)
    return lost


def typed_things(path: Path) -> Iterator[tuple[str, bool]]:
    """Each variable and function, and whether its Python type is below `Value`."""
    source = _source(path)
    chunk, scopes, _ = lower_tree(parse(source), source, Options("library"))
    emitter = ReadableEmitter(chunk)
    emitter.top_level()
    for function, scope in scopes.functions.items():
        for variable in scope.variables:
            storage = emitter.storage[variable]
            # What `fields` gives is a `Table` to mypy, but proves nothing.
            is_narrow = is_shown(storage.static) and not storage.is_view
            if variable.binding in function.parameters:
                yield "parameters", is_narrow
                continue
            yield "locals", is_narrow
            if not isinstance(variable.initializer, nodes.Function):
                yield "locals, less local functions", is_narrow
    for signature in (defined.signature for defined in emitter.closures):
        is_single = signature.packing == "single"
        yield "results", (
            is_shown(of_result(signature, 0))
            if is_single
            else signature.packing != "results"
        )


def shares(paths: Iterable[Path]) -> dict[str, tuple[int, int]]:
    """For each kind of thing, how many are narrow, and of how many."""
    counts = Counter(thing for path in paths for thing in typed_things(path))
    return {
        kind: (counts[kind, True], counts[kind, True] + counts[kind, False])
        for kind, _ in sorted(counts)
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m bench.readability", description=__doc__.partition("\n")[0]
    )
    parser.add_argument(
        "places", nargs="+", type=Path, metavar="PATH", help="a Lua file or a folder"
    )
    places = parser.parse_args().places
    found = (path for place in places for path in (place, *place.rglob("*.lua")))
    paths = sorted({path.resolve() for path in found if path.is_file()})
    before = sum(non_blank_lines(_source(path).text) for path in paths)
    if not before:
        parser.error("found no Lua code")
    outputs = {path: generated(path) for path in paths}
    after = sum(map(non_blank_lines, outputs.values()))
    print(f"{len(paths)} files")
    print(f"non-blank lines: {after} from {before}, {after / before:.3f} times")
    lost = [(p.name, text) for p in paths for text in lost_comments(p, outputs[p])]
    print(f"comments lost: {len(lost)}", *lost[:10], sep="\n  ")
    for kind, (narrow, total) in shares(paths).items():
        print(f"{kind} narrower than Value: {narrow} of {total}, {narrow / total:.1%}")


if __name__ == "__main__":
    main()
