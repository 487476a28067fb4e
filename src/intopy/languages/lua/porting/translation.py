"""The typed translation of a project: linking, inference, and the typed emitter."""

from __future__ import annotations

from intopy.emit.ports import Unportable, describe_bug
from intopy.languages.lua.annotations import read_annotations
from intopy.languages.lua.emitters.typed import TypedEmitter
from intopy.languages.lua.emitters.typed.module import emit_module
from intopy.languages.lua.emitters.typed.package import Package
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.cleanup.splitting import split_variables
from intopy.languages.lua.porting.control import prepare_control
from intopy.languages.lua.porting.inference import causes, infer, own_results, text_mode
from intopy.languages.lua.porting.inference.control import refusals
from intopy.languages.lua.porting.inference.findings import findings
from intopy.languages.lua.porting.inference.records import share_classes
from intopy.languages.lua.porting.inference.rules.operators import INTEGERS
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.linking import Linked, link
from intopy.languages.lua.porting.outcome import Cause, Outcome, Share, TypedModule
from intopy.languages.lua.porting.project import Project
from intopy.languages.lua.porting.record.record import Record
from intopy.languages.lua.porting.setbacks import Setbacks
from intopy.syntax.depth import on_fresh_stack


def translate_typed(
    project: Project, record: Record, demoted: frozenset[Cause], setbacks: Setbacks
) -> Outcome:
    """The modules that have a typed form. Adds to `setbacks`. Raises `Unportable`."""
    return on_fresh_stack(_translate, project, record, demoted, setbacks)


def _translate(
    project: Project, record: Record, demoted: frozenset[Cause], setbacks: Setbacks
) -> Outcome:
    whole, walker = _infer(project, record, demoted, setbacks)
    program, linking_causes, linking_findings = whole
    typing = walker.typing
    share_classes(typing)
    typing.has_text = text_mode.suits(walker)
    own_results.separate(typing)
    paths = {
        it.file: (it.python_name, it.is_package) for it in project.modules.values()
    }
    has_dynamic_code = bool(typing.dynamic) or len(program.modules) < len(paths)
    package = Package(program, typing, paths, has_dynamic_code)
    related = causes.related(walker)
    modules: dict[str, TypedModule] = {}
    character_counts = 0
    refusals: list[Unportable] = []
    # A script must know whether other modules import from it.
    for file, module in sorted(program.modules.items(), key=lambda it: it[1].is_script):
        emitter = TypedEmitter(package, module)
        try:
            tree, types = emit_module(emitter), emitter.parameter_types
        except Exception as error:
            refusals.append(_refusal(file, error))
            continue
        character_counts += emitter.character_counts
        modules[file] = TypedModule(
            tree,
            _export(package, module),
            emitter.uses_globals or module.is_open,
            Share(sum(map(causes.is_real, types)), len(types)),
            related[file],
        )
    if refusals:
        refusals[0].others += refusals[1:]
        raise refusals[0]
    departures = [INTEGERS] * (INTEGERS not in demoted) + [
        text_mode.TEXT
    ] * typing.has_text
    return Outcome(
        modules,
        [*causes.demotable(walker), *linking_causes, *departures],
        [*linking_findings, *findings(walker)],
        not typing.has_text,
        len(typing.unwrapped),
        character_counts,
    )


def _infer(
    project: Project, record: Record, demoted: frozenset[Cause], setbacks: Setbacks
) -> tuple[Linked, Walker]:
    """Only types can show that a `pcall` or a coroutine must stay on the runtime."""
    annotations = {
        file: read_annotations(module.parse(), module.source)
        for file, module in project.modules.items()
        if "@" in module.source.text
    }
    while True:
        whole = link(project, demoted, setbacks, record)
        split_variables(whole.program, record)
        control = prepare_control(whole.program, setbacks.calls)
        walker = infer(whole.program, record, annotations, demoted, control, setbacks)
        has_exact_code = len(whole.program.modules) < len(project.modules)
        more = refusals.conclude(
            walker, has_exact_code or whole.program.has_outside_lua
        )
        if not more:
            return whole, walker
        setbacks.calls |= more


def _refusal(file: str, error: Exception) -> Unportable:
    """Naming the module spares a search for it, at a translation for each step."""
    if isinstance(error, Unportable):
        return error
    refusal = Unportable(Cause(file, "module"), *describe_bug(error))
    refusal.__cause__ = error
    return refusal


def _export(package: Package, module: linked.Module) -> str | None:
    match module.result:
        case ir.Read(local=local):
            return package.names[local]
        case linked.ClassValue(cls=cls):
            return package.names[cls]
    return None if module.result is None else ""
