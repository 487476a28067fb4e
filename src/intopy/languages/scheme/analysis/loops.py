"""Making loops of self tail calls, named `let` and mutual tail recursion."""

from __future__ import annotations

from collections import Counter

from intopy.languages.scheme import nodes
from intopy.languages.scheme.analysis.cycles import cycles
from intopy.languages.scheme.nodes import (
    Block,
    Call,
    Constant,
    Define,
    Jump,
    Lambda,
    Loop,
    Node,
    Reference,
    Variable,
)


def make_loops(root: Block) -> None:
    uses = Counter(n.variable for n in nodes.walk(root) if type(n) is Reference)
    jumps: dict[Node, Jump] = {}

    def change(node: Node) -> Node:
        if type(node) is not Block:
            return node
        _merge_groups(node, jumps)
        for item in node.items:
            if type(item) is Define and (function := item.variable.function):
                calls = _tail_calls(function, {function}, jumps)
                if function.is_variadic:
                    continue
                is_alone = len(node.items) == 2 and node is not root
                is_alone &= uses[item.variable] == len(calls) + 1
                start = node.items[-1]
                if is_alone and nodes.function_of(start) is function and calls:
                    assert type(start) is Call
                    return _loop(function, start.arguments, calls, jumps)
                if calls:
                    function.body = _loop(function, [], calls, jumps)
        return node

    nodes.rewrite(root, change)
    change(root)
    nodes.rewrite(root, lambda node: _as_jump(node, jumps))
    for node in nodes.walk(root):
        if type(node) is Lambda and type(node.body) is Loop:
            _share_parameters(node, node.body, uses)


def _share_parameters(function: Lambda, loop: Loop, uses: Counter[Variable]) -> None:
    """In `(let loop ((xs xs)) ...)`, the parameter itself can be the loop's."""
    for variable, initial in zip(loop.variables, loop.initial, strict=False):
        if type(initial) is Reference and initial.variable in function.parameters:
            given = initial.variable
            if (
                given.name == variable.name
                and uses[given] == 1
                and not given.is_assigned
            ):
                function.parameters[function.parameters.index(given)] = variable
                initial.variable = variable


def localise_loops(root: Block) -> None:
    """Moves the module's loops into functions, whose variables are quicker."""

    def localised(node: Node) -> Node:
        if not any(type(each) is Loop for each in nodes.walk(node, False)):
            return node
        function = Lambda([], node)
        variable = Variable("run", function=function)
        return Block([Define(variable, function), Call(Reference(variable), [])])

    for at, item in enumerate(root.items):
        if type(item) is not Define:
            root.items[at] = localised(item)
        elif item.value is not None:
            item.value = localised(item.value)


def _as_jump(node: Node, jumps: dict[Node, Jump]) -> Node:
    if type(node) is not Call or node not in jumps:
        return node
    jump = jumps[node]
    jump.arguments = node.arguments
    return jump


def _tail_calls(
    function: Lambda, targets: set[Lambda], jumps: dict[Node, Jump]
) -> list[Call]:
    return [
        leaf
        for leaf in nodes.leaves(function.body)
        if type(leaf) is Call
        and leaf not in jumps
        and nodes.function_of(leaf) in targets
    ]


def _loop(
    function: Lambda, initial: list[Node], calls: list[Call], jumps: dict[Node, Jump]
) -> Loop:
    """Only jumps change a loop's variables, so one that is assigned gets a copy."""
    copies: list[Node] = []
    for at, parameter in enumerate(function.parameters):
        if parameter.is_assigned:
            function.parameters[at] = Variable(parameter.name)
            copies.append(Define(parameter, Reference(function.parameters[at])))
    body = Block([*copies, function.body]) if copies else function.body
    loop = Loop(function.parameters, initial, body, span=function.span)
    for call in calls:
        jumps[call] = Jump(loop, [], span=call.span)
    return loop


def _merge_groups(block: Block, jumps: dict[Node, Jump]) -> None:
    members = {
        function: item
        for item in block.items
        if type(item) is Define
        and (function := item.variable.function)
        and not function.is_variadic
    }
    if len(members) < 2:
        return
    graph = {
        function: [
            called
            for leaf in nodes.leaves(function.body)
            if (called := nodes.function_of(leaf)) and called in members
        ]
        for function in members
    }
    order = {function: at for at, function in enumerate(members)}
    for group in cycles(graph):
        if len(group) > 1:
            group.sort(key=order.__getitem__)
            block.items.insert(
                block.items.index(members[group[0]]), _merge(group, jumps)
            )


def _merge(group: list[Lambda], jumps: dict[Node, Jump]) -> Define:
    """Makes mutually tail-recursive functions one loop, which dispatches on `state`."""
    state = Variable("state")
    widest = max((function.parameters for function in group), key=len)
    slots = [Variable(parameter.name) for parameter in widest]
    name = "-or-".join(function.name.rstrip("?") for function in group[:2])
    merged = Lambda([state, *slots], Constant(None), name=name)
    variable = Variable(name, function=merged)
    loop = merged.body = Loop(merged.parameters, [], Constant(None))
    labels: dict[Lambda | None, str] = {}
    for function in group:
        is_taken = function.name in labels.values()
        labels[function] = function.name + f" {len(labels)}" * is_taken
    for function in group:
        for call in _tail_calls(function, set(group), jumps):
            unused = map(Reference, slots[len(call.arguments) :])
            label = Constant(labels[nodes.function_of(call)])
            call.arguments = [label, *call.arguments, *unused]
            jumps[call] = Jump(loop, [], span=call.span)
    for function in reversed(group):
        body = _in_slots(function, slots)
        test = nodes.invoke("eqv?", Reference(state), Constant(labels[function]))
        loop.body = body if function is group[-1] else nodes.If(test, body, loop.body)
        function.parameters = [Variable(each.name) for each in function.parameters]
        padding = [Constant(0) for _ in slots[len(function.parameters) :]]
        given: list[Node] = [
            Constant(labels[function]),
            *map(Reference, function.parameters),
        ]
        function.body = Call(Reference(variable), [*given, *padding])
    return Define(variable, merged)


def _in_slots(function: Lambda, slots: list[Variable]) -> Node:
    """The body, with its parameters read from the group's."""
    replacements = dict(zip(function.parameters, slots, strict=False))
    for node in nodes.walk(function.body):
        if type(node) is Reference and not node.variable.is_assigned:
            node.variable = replacements.get(node.variable, node.variable)
    copies = [
        Define(old, Reference(new))
        for old, new in replacements.items()
        if old.is_assigned
    ]
    return Block([*copies, function.body]) if copies else function.body
