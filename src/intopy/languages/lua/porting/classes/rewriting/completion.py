"""Adds to each class what its remaining uses need, and drops what none does."""

from __future__ import annotations

from functools import partial

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import all_bodies, key_of, own_nodes
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.porting.classes.evaluation.values import (
    Closure,
    Value,
    is_same,
)
from intopy.languages.lua.porting.classes.recognition import probes
from intopy.languages.lua.porting.classes.recognition.model import (
    CALL,
    Candidate,
    Constructor,
)
from intopy.languages.lua.porting.classes.rewriting.context import (
    Rewriter,
    call_of,
    constant,
    forwarder,
    instantiation,
    method_of,
    names_of,
)
from intopy.languages.lua.porting.classes.rewriting.survey import Survey
from intopy.languages.lua.porting.cleanup.effects import is_inert
from intopy.languages.lua.porting.cleanup.variables import top_level


def drop_constructors(rewriter: Rewriter) -> None:
    """Sets aside the methods that only call their class, until a use needs one."""
    for candidate, cls in rewriter.classes.items():
        for name in [
            it
            for it in cls.methods
            if it != CALL and rewriter.constructor(candidate, it)
        ]:
            method = cls.methods.pop(name)
            if candidate.constructors[name].finisher is not None:
                method.name = rewriter.finisher_name(name)
                cls.methods[method.name] = method
                continue
            rewriter.set_aside[candidate, name] = method
            body = rewriter.definitions[candidate].body
            body[:] = [
                it
                for it in body
                if type(it) is not linked.DefineMethod or it.method is not method
            ]


def complete(rewriter: Rewriter, family: list[Candidate], survey: Survey) -> None:
    _settle_initialisers(rewriter, family, survey)
    for candidate in family:
        for name in candidate.constructors:
            if constructor := rewriter.constructor(candidate, name):
                _add_constructor(rewriter, candidate, name, constructor, survey)
        cls, called = rewriter.classes[candidate], candidate.called_method
        if called and not cls.is_callable and cls.find_method(called):
            cls.called_method = called
        for name, value in candidate.generated.items():
            _add_generated(rewriter, candidate, name, value, survey)
    _add_class_constants(rewriter, family, survey)
    for candidate in family:
        _note_omissions(rewriter.classes[candidate], candidate)


def _note_omissions(cls: linked.Class, candidate: Candidate) -> None:
    """Dynamic code may list the members, or ask for one by a computed name."""
    own = {*cls.methods, *cls.attributes, *(it[1:] for it in cls.constructors)} - {")"}
    known, inherited = {*own}, set[str]()
    for base in cls.ancestry[1:]:
        known.update(base.methods, base.attributes, base.omitted)
        known.update(form[1:] for form in base.constructors)
        inherited.update(name for name in base.methods if name[:2] == "__")
    keys = {*candidate.table.fields} - {"__index"}
    names = (it for it in {*keys, *candidate.generated} - known if isinstance(it, str))
    # `tostring` shows a `__name`, unless there is a `__tostring`.
    shown = () if cls.find_method("__tostring") else ("__name",)
    cls.omitted = sorted(name for name in names if name[:2] != "__" or name in shown)
    # An attribute may be stored later, in both.
    if not cls.omitted and (keys ^ (own | inherited)).difference(cls.attributes):
        cls.omitted = ["*"]


def _settle_initialisers(
    rewriter: Rewriter, family: list[Candidate], survey: Survey
) -> None:
    """One that is also called by its name stays a method, which `__init__` calls."""
    named = {
        candidate: method
        for candidate in family
        if (method := rewriter.classes[candidate].initialiser)
        and method not in rewriter.initialisers.values()
    }
    is_called = any(
        survey.may_read(family, it.name)
        or it in survey.used_results
        and _gives_results(it.function)
        for it in named.values()
    )
    for candidate, method in named.items():
        cls, function = rewriter.classes[candidate], method.function
        if is_called:
            method.kind, cls.methods[method.name] = "instance", method
            call = partial(_call_method, method.name, cls.line)
            function = forwarder(cls.module, function, names_of(function), call)
            rewriter.define(
                candidate, linked.Method(method.name, "initialiser", function)
            )
        drop_results(function)


def _call_method(name: str, line: int, arguments: list[ir.Expression]) -> ir.Call:
    return call_of(method_of(arguments[0], name, line), arguments[1:], line)


def _results(statement: ir.Return) -> list[ir.Expression]:
    value = statement.value
    listed = value.items if type(value) is ir.Pack else [value] if value else []
    return [it.source if type(it) is ir.Spread else it for it in listed]


def _gives_results(function: ir.Function) -> bool:
    return any(
        type(it) is ir.Return and _results(it) for it in own_nodes(function.body)
    )


def drop_results(function: ir.Function) -> None:
    own = set(own_nodes(function.body))

    def replace(statement: ir.Statement) -> Body:
        if type(statement) is not ir.Return or statement not in own:
            return [statement]
        effects: Body = []
        for part in _results(statement):
            if type(part) is ir.Call:
                part.is_tail = part.is_unbounded = False
            if not is_inert(part) and type(part) is not ir.Varargs:
                effects.append(ir.Evaluate(statement.line, part))
        statement.value = building.pack([])
        return [*effects, statement]

    for body in all_bodies(function.body):
        body[:] = [new for old in body for new in replace(old)]


def _add_constructor(
    rewriter: Rewriter,
    candidate: Candidate,
    name: str,
    constructor: Constructor,
    survey: Survey,
) -> None:
    cls, target = (
        rewriter.classes[candidate],
        rewriter.discovery.owners[constructor.metatable],
    )
    takes_class = constructor.takes_class
    if target is candidate and constructor.kind != "adopts":
        cls.is_callable |= name == CALL
        form = "()" if name == CALL else ".:"[takes_class] + name
        cls.constructors = sorted({*cls.constructors, form})
    if name == CALL or not survey.may_read_from_class(candidate, name):
        return
    initialiser = rewriter.classes[target].find_initialiser()
    if method := rewriter.set_aside.get((candidate, name)):
        rewriter.define(candidate, method)
    elif constructor.kind == "adopts" or initialiser is None:
        reason = f"'{name}' is called with more than a table of named fields"
        rewriter.refuse(candidate, reason, "write the fields at the call")
    elif constructor.kind == "builds":
        if (
            takes_class
            and cls.initialiser
            and name not in candidate.members
            or not cls.find_method(name)
        ):
            rewriter.refuse(
                candidate, f"'{name}' is called on a class that is not known"
            )
    else:

        def result(arguments: list[ir.Expression]) -> ir.Expression:
            made = rewriter.class_value(target)
            return instantiation(made, call_of(made, arguments[takes_class:], cls.line))

        names = ["cls"] * takes_class + names_of(initialiser.function)[1:]
        function = forwarder(cls.module, initialiser.function, names, result)
        kind: linked.MethodKind = "class" if takes_class else "static"
        rewriter.define(candidate, linked.Method(name, kind, function))


def _add_generated(
    rewriter: Rewriter, candidate: Candidate, name: str, value: Value, survey: Survey
) -> None:
    """What a library gave a class is kept if some code may read it."""
    cls, world = rewriter.classes[candidate], rewriter.discovery.world
    if name in ("__index", "__name") or rewriter.constructor(candidate, name):
        return
    if name == "__tostring" and isinstance(value, Closure):
        instance = probes.sample_instance(candidate, candidate.metatables[0])
        if isinstance(text := probes.result_of(world, value, (instance,)), str):
            function = forwarder(
                cls.module, value.function, ["self"], lambda _: constant(text)
            )
            rewriter.define(candidate, linked.Method(name, "instance", function))
            return
    if name in linked.SPECIAL_METHODS:
        plumbing = (it.value for each in candidate.ancestry for it in each.plumbing)
        if value not in plumbing:
            rewriter.refuse(candidate, f"its `{name}` is made by a function")
    elif not survey.may_read(candidate.family, name):
        return
    elif isinstance(value, Closure):
        # Calling a method that is gone raises, and another class may have this one.
        if survey.may_index(candidate.family, name) or name not in survey.defined:
            rewriter.refuse(candidate, f"'{name}' has no form in a Python class")
    elif not any(is_same(it.generated.get(name), value) for it in candidate.bases[:1]):
        _add_attribute(rewriter, candidate, name, value)


def _add_attribute(
    rewriter: Rewriter, candidate: Candidate, name: str, value: Value
) -> None:
    cls, definition = rewriter.classes[candidate], rewriter.definitions[candidate]
    other = rewriter.owner_of(value)
    cls.attributes.append(name)
    if isinstance(value, (str, int, float)):
        definition.body.insert(
            0, linked.DefineAttribute(cls.line, name, constant(value))
        )
    elif other is not None and other.table is value and other in candidate.ancestry:
        body, site = top_level(cls.module), ir.Site(cls.line, ("",))
        parts = (
            rewriter.class_value(candidate),
            constant(name),
            rewriter.class_value(other),
        )
        body.insert(body.index(definition) + 1, ir.Store(cls.line, *parts, site, False))
        rewriter.exposed.add(other)
    else:
        rewriter.refuse(candidate, f"'{name}' has no form in a Python class")


def _add_class_constants(
    rewriter: Rewriter, family: list[Candidate], survey: Survey
) -> None:
    """`self.class.name` may be something that the instance itself must not show."""
    world = rewriter.discovery.world
    for node, classes in survey.class_reads:
        name = key_of(node)
        if type(node) is not ir.Index or name is None or classes[0] not in family:
            continue
        if any(it.find(name) or name in it.generated for it in classes):
            continue
        values = {it: world.look_up(it.table, name) for it in classes}
        if all(isinstance(value, (str, int, float)) for value in values.values()):
            node.key = constant(own := f"class_{name}")
            survey.accepted.add(node)
            for candidate, value in values.items():
                if own not in rewriter.classes[candidate].attributes:
                    _add_attribute(rewriter, candidate, own, value)
