"""Rewrites the code that makes instances: as `__init__` where it can."""

from __future__ import annotations

from copy import copy

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    all_nodes,
    key_of,
    own_nodes,
    table_of,
    transform,
    transform_operands,
    with_field_comments,
)
from intopy.languages.lua.ir.walking import Body, operands
from intopy.languages.lua.porting.classes.evaluation.values import Closure
from intopy.languages.lua.porting.classes.recognition.creations import (
    is_first_parameter,
    sets_own_index,
    source_of,
)
from intopy.languages.lua.porting.classes.recognition.model import (
    Candidate,
    Creation,
    Finisher,
)
from intopy.languages.lua.porting.classes.rewriting.completion import drop_results
from intopy.languages.lua.porting.classes.rewriting.construction.finishing import (
    finishing_methods,
    name_forwarded_arguments,
)
from intopy.languages.lua.porting.classes.rewriting.context import (
    Rewriter,
    call_of,
    class_of,
    forwarder,
    instantiation,
    names_of,
    new_object,
    set_parameters,
)
from intopy.languages.lua.porting.classes.rewriting.methods import add_method
from intopy.languages.lua.porting.cleanup.aliases import remove_statements
from intopy.languages.lua.porting.cleanup.variables import (
    local_read_by,
    new_local,
    read,
)


def assign_creations(rewriter: Rewriter) -> None:
    """Gives each class the places that make its instances, a library's own aside."""
    discovery = rewriter.discovery
    making = {event.node for it in discovery.candidates.values() for event in it.events}
    # The class that a function's first parameter is, or descends from.
    owners: dict[ir.Function, Candidate] = {}
    dropped: set[ir.Function] = set()
    for candidate, cls in rewriter.classes.items():
        dropped.update(
            it.value.function
            for it in candidate.plumbing
            if isinstance(it.value, Closure)
        )
        for creation in filter(
            None, (it.creation for it in candidate.constructors.values())
        ):
            owner = owners.setdefault(creation.function, candidate)
            if creation.metatable is None and owner not in candidate.ancestry:
                for each in (owner, candidate):
                    rewriter.refuse(
                        each, "it shares its constructor with another class"
                    )
        for method in cls.methods.values():
            if method.kind == "class":
                owners.setdefault(method.function, candidate)
    for creation in discovery.creations:
        function, metatable = creation.function, creation.metatable
        found = rewriter.owner_of(metatable) if metatable else owners.get(function)
        is_dropped = function in dropped and function not in owners
        if found is not None and creation.call not in making and not is_dropped:
            creation.owner = found
            found.creations.append(creation)


def rewrite_creations(rewriter: Rewriter, family: list[Candidate]) -> None:
    """A family that fills its instances in several places gets no initialisers."""
    for candidate in family:
        for name, constructor in candidate.constructors.items():
            if constructor.finisher is not None and name in candidate.members:
                _make_finisher(rewriter, candidate, name, constructor.finisher)
    kinds = {it.kind for each in family for it in each.constructors.values()}
    creations = [it for each in family for it in each.creations]
    builders = rewriter.discovery.builders
    fit = [
        it
        for it in creations
        if builders.get(it.function) is it and _is_fit(rewriter, it)
    ]
    sources = [found[1] for found in map(source_of, creations) if found]
    has_initialisers = (
        "forwards" in kinds
        or any(type(source) is ir.Call for source in sources)
        or "adopts" not in kinds
        and fit == creations
        and all(len(it.creations) <= 1 for it in family)
    )
    for candidate in family:
        forwards = any(it.kind == "forwards" for it in candidate.constructors.values())
        own = [it for it in fit if it.owner is candidate and not forwards]
        for creation in candidate.creations:
            if has_initialisers and creation in own[:1]:
                _make_initialiser(rewriter, candidate, creation)
            else:
                _make_object(rewriter, candidate, creation, has_initialisers)


def _make_finisher(
    rewriter: Rewriter, owner: Candidate, name: str, finisher: Finisher
) -> None:
    """Its callers make the instance, so what is left of it is a method."""
    function, start, instance, early = finisher
    leading = owner.constructors[name].takes_class
    method = rewriter.classes[owner].methods.get(name)
    if method is None or method.function is not function:
        return rewriter.refuse(owner, f"its '{name}' is not a plain function")
    for each in owner.family:
        each.creations = [it for it in each.creations if it.statement not in start]
    _check_uses_before(rewriter, owner, instance, early)
    if type(last := start[-1]) is ir.Return:
        last.value, start = read(instance), start[:-1]
    function.body[:] = [it for it in function.body if it not in start]
    _drop_own_index(function)
    instance.variable.name, instance.variable.is_assigned = "self", False
    instance.span = None
    transform(
        function.body if leading else [],
        lambda it: class_of(read(instance)) if is_first_parameter(function, it) else it,
    )
    set_parameters(function, [instance, *function.parameters[leading + 1 :]])
    method.kind = "instance"
    return add_method(rewriter, owner, method)


def _is_returned(creation: Creation) -> bool:
    statement = creation.statement
    return type(statement) is ir.Return and statement.value is creation.call


def _is_fit(rewriter: Rewriter, creation: Creation) -> bool:
    """Whether its function always gives the one instance that it makes."""
    found, statement, body = source_of(creation), creation.statement, creation.body
    if found is None:
        return False
    declaration, source = found
    if type(source) is not ir.Call and (
        type(source) is not ir.NewTable or source.shape is None
    ):
        return False
    is_attached = statement is declaration or type(statement) is ir.Evaluate
    if not (_is_returned(creation) or declaration and is_attached):
        return False
    if any(type(it) is ir.Return for it in own_nodes(body[: body.index(statement)])):
        return False
    return all(
        node is statement
        or declaration
        and node.value
        and (
            local_read_by(node.value) is declaration.local
            or finishing_methods(rewriter, creation, node.value, declaration.local)
        )
        for node in own_nodes(body)
        if type(node) is ir.Return
    )


def _stores(instance: ir.Local, source: ir.NewTable, line: int) -> Body:
    statements: Body = []
    site = ir.Site(line, (f"local '{instance.variable.name}'",))
    for position, each in enumerate(source.fields):
        assert each.key is not None
        store = ir.Store(line, read(instance), each.key, each.value, site, False)
        statements += with_field_comments(source, position, [store])
    return statements


def _check_early_uses(
    rewriter: Rewriter, owner: Candidate, creation: Creation, declaration: ir.Declare
) -> None:
    body = creation.body
    between = body[body.index(declaration) + 1 : body.index(creation.statement)]
    _check_uses_before(rewriter, owner, declaration.local, between)


def _check_uses_before(
    rewriter: Rewriter, owner: Candidate, instance: ir.Local, statements: Body
) -> None:
    """Until Lua gives a table its metatable, it finds none of the class's members."""
    members = {
        name
        for it in owner.descendants()
        for each in it.ancestry
        for name in each.members
    }
    has_attributes = any(rewriter.classes[it].attributes for it in owner.family)
    for node in all_nodes(statements):
        for operand in operands(node):
            if local_read_by(operand) is not instance:
                continue
            if table_of(node) is operand and key_of(node) is not None:
                is_safe = type(node) is ir.Store or key_of(node) not in members
            else:
                is_safe = not has_attributes
            if not is_safe:
                reason = "an instance is used before it gets its metatable"
                rewriter.refuse(owner, reason, "call `setmetatable` first")


def _drop_own_index(function: ir.Function) -> None:
    needless = {it for it in function.body if sets_own_index(function, it)}
    remove_statements(function.body, needless)


def _make_object(
    rewriter: Rewriter, owner: Candidate, creation: Creation, has_initialisers: bool
) -> None:
    statement, body = creation.statement, creation.body
    declaration, source = source_of(creation) or (None, None)
    if type(source) is not ir.NewTable or source.shape is None:
        problem = (
            "has keys that are not names"
            if type(source) is ir.NewTable
            else "is not new"
        )
        rewriter.refuse(owner, f"the instance of line {statement.line} {problem}")
        return
    if declaration is not None:
        _check_early_uses(rewriter, owner, creation, declaration)
    _drop_own_index(creation.function)
    given = creation.call.arguments[1]
    made = new_object(
        rewriter.class_value(owner) if creation.metatable else copy(given), source
    )
    if has_initialisers and made.values:
        if declaration is None and _is_returned(creation):
            local = new_local(creation.function.scope, "instance", statement.line)
            declaration = ir.Declare(statement.line, local, made)
            body.insert(body.index(statement), declaration)
        if declaration is not None:
            made.names, made.values = [], []
            at = body.index(declaration) + 1
            body[at:at] = _stores(declaration.local, source, declaration.line)
    result: ir.Expression = made
    if declaration is not None:
        declaration.value, result = made, read(declaration.local)
    if type(statement) is ir.Evaluate and declaration is not None:
        remove_statements(body, {statement})
    elif statement is not declaration:
        transform_operands(statement, lambda it: result if it is creation.call else it)


def _make_initialiser(rewriter: Rewriter, owner: Candidate, creation: Creation) -> None:
    found, function, statement = (
        source_of(creation),
        creation.function,
        creation.statement,
    )
    assert found is not None
    (declaration, source), body = found, function.body
    line = (declaration or statement).line
    if declaration is not None and type(source) is ir.NewTable:
        _check_early_uses(rewriter, owner, creation, declaration)
    _drop_own_index(function)
    instance = (
        declaration.local if declaration else new_local(function.scope, "self", line)
    )
    instance.variable.name, instance.span = "self", None
    start: Body = [ir.Evaluate(line, source)]
    if type(source) is ir.NewTable:
        start = _stores(instance, source, line)
        rewriter.classes[owner].made_at += filter(None, [source.span])
    elif type(source) is ir.Call:
        rewriter.base_calls[source] = instance
    at = body.index(declaration or statement)
    body[at : at + (declaration is not None)] = start
    if type(statement) is ir.Evaluate:
        remove_statements(body, {statement})
    if type(statement) is ir.Return:
        statement.value = building.pack([])
    name_forwarded_arguments(rewriter, creation, instance)
    names = names_of(function)
    drop_results(function)

    def own_class(node: ir.Expression) -> ir.Expression:
        if not is_first_parameter(function, node):
            return node
        if creation.metatable is None:
            return class_of(read(instance))
        if len(owner.descendants()) > 1:
            rewriter.refuse(
                owner, "its constructor uses the class that it is called on"
            )
        return rewriter.class_value(owner)

    if creation.takes_class:
        if function.parameters[0].variable.is_assigned:
            rewriter.refuse(owner, "its constructor assigns its first parameter")
        transform(body, own_class)
    set_parameters(function, [instance, *function.parameters[creation.takes_class :]])
    methods = rewriter.classes[owner].methods.values()
    name = next((it.name for it in methods if it.function is function), "new")
    rewriter.initialisers[creation] = linked.Method(name, "initialiser", function)
    add_method(rewriter, owner, rewriter.initialisers[creation])
    _leave_stand_in(rewriter, owner, creation, names)


def _leave_stand_in(
    rewriter: Rewriter, owner: Candidate, creation: Creation, names: list[str]
) -> None:
    """Puts a function that calls the class where the constructor was defined."""

    def result(arguments: list[ir.Expression]) -> ir.Expression:
        cls = rewriter.class_value(owner) if creation.metatable else arguments[0]
        rest = arguments[creation.takes_class :]
        return instantiation(cls, call_of(cls, rest, creation.statement.line))

    function = creation.function
    rewriter.stand_ins[function] = forwarder(creation.module, function, names, result)
    for cls in rewriter.classes.values():
        for method in cls.methods.values():
            if method.function is function:
                method.function = rewriter.stand_ins[function]
