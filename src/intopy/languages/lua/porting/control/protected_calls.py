"""A protected call as a `Try`, joined with any `if` that tests its status.

local ok, n = pcall(f, x)           try: n = f(x)
if ok then A else B end             except LuaError: B
                                    else: A
"""

from __future__ import annotations

from dataclasses import replace

from intopy.languages.lua.inferred.control import Control
from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.control import PROTECTING, Assert, Caught, Try
from intopy.languages.lua.ir.rewriting import (
    all_nodes,
    function_of,
    library_call,
    transform,
)
from intopy.languages.lua.ir.walking import (
    Body,
    bodies,
    falls_through,
    without_comments,
)
from intopy.languages.lua.porting.cleanup import variables
from intopy.languages.lua.porting.control import inlining
from intopy.languages.lua.porting.control.inlining import Target, assign, take
from intopy.languages.lua.types.lattice import ANY


class Protector:
    def __init__(self, module: linked.Module, control: Control) -> None:
        self.control, self.exported = control, variables.exported(module)

    def run(self, function: ir.Function) -> None:
        self._block(function.body, function, building.temporary("failure"))

    def _block(self, body: Body, function: ir.Function, holder: ir.Temporary) -> None:
        for statement in body:
            if inner := function_of(statement):
                self.run(inner)
                continue
            for each in bodies(statement):
                self._block(each, function, holder)
        self.function, self.holder = function, holder
        # From the end, since a rewrite takes in the statement that follows.
        for statement in body[::-1]:
            if statement in body and (made := self._rewrite(statement, body)):
                at = body.index(statement)
                body[at : at + 1] = made

    def _rewrite(self, statement: ir.Statement, body: Body) -> Body | None:
        match statement:
            case ir.Unpack(targets=targets, source=call, is_declaration=declares):
                asserted = declares and self._asserted(call, body, targets)
                return asserted or self._assignment(
                    statement, body, call, targets, declares
                )
            case ir.Declare(local=local, value=ir.First(source=call)):
                return self._assignment(statement, body, call, [local], True)
            case ir.Assign(local=local, value=ir.First(source=call)):
                return self._assignment(statement, body, call, [local], False)
            case ir.If(branches=[ir.Branch(test=test), *_]):
                tested, holds = _tested(test)
                if type(tested) is ir.First and (node := self._start(tested.source)):
                    node.otherwise, failure = _outcomes(statement, holds)
                    node.handler = [*self._ignored(node), *failure]
                    return self._finish(node, body, [], False)
            case ir.Return(value=ir.Call() as call) if node := self._start(call):
                results, problem = self._lists(node, node.call)
                node.body = [ir.Return(node.line, building.pack(results))]
                node.handler = [ir.Return(node.line, building.pack(problem))]
                return [node]
            case ir.Evaluate(value=ir.Call() as call):
                if node := self._start(call):
                    node.handler = self._ignored(node)
                    return self._finish(node, body, [], False)
                return self._asserted(call, body, []) or self._passed_on(call, body)
        return None

    def _start(self, call: ir.Expression) -> Try | None:
        """One with only its prelude, if the call is protected."""
        if type(call) is not ir.Call or type(call.callee) is not ir.Library:
            return None
        name, line = call.callee.member.name, call.site.line
        count = PROTECTING.get(name, 0)
        own = call.arguments[:count]
        if len(call.arguments) > count and not call.callee.member.rule_name:
            return None  # This version's may not pass them on.
        if not count or call.span is None or call.span in self.control.refused:
            return None
        # A function of the library words its errors by who calls it.
        if len(own) < count or any(type(it) in (ir.Spread, ir.Library) for it in own):
            return None
        caught = Caught(ANY, ir.PURE, self.holder)
        node = Try(line, [], [], [], [], caught, call.span)
        listed = [_saved(node, each) for each in call.arguments]
        plain = replace(call, member=None, likely=None, comments=None, is_tail=False)
        if name == "coroutine.resume":
            node.call = replace(plain, arguments=listed)
            self.control.resumes.add(node.call)
        else:
            node.call = replace(plain, callee=listed[0], arguments=listed[count:])
        if name == "xpcall":
            node.handling = replace(plain, callee=listed[1], arguments=[caught])
        self.control.tries.append(node)
        return node

    def _problem(self, node: Try) -> ir.Expression:
        if node.handling is None:
            return node.caught
        return ir.First(ANY, ir.EFFECTFUL, node.handling, False)

    def _ignored(self, node: Try) -> Body:
        return [ir.Evaluate(node.line, node.handling)] if node.handling else []

    def _lists(
        self, node: Try, results: ir.Expression | None
    ) -> tuple[list[ir.Expression], list[ir.Expression]]:
        """All that the protected call gives, if it succeeds and if it fails."""
        assert results is not None
        spread = ir.Spread(ANY, results.effect, results, False)
        return [_status(True), spread], [_status(False), self._problem(node)]

    def _passed_on(self, call: ir.Call, body: Body) -> Body | None:
        """As in `print(pcall(f))`."""
        *before, last = call.arguments or [call]
        if type(call.callee) is not ir.Library or type(last) is not ir.Spread:
            return None
        if any(type(each) is not ir.Constant for each in before):
            return None
        node = self._start(last.source)
        if node is None or node.call is None:
            return None
        line, held = node.line, building.temporary("results")
        results, failure = self._lists(node, held)
        if inlining.gives_nothing(node.call):
            self._finish(node, body, [], False)
            results.pop()
        else:
            node.body = [ir.Save(line, held, node.call)]
        for branch, listed in ((node.otherwise, results), (node.handler, failure)):
            made = replace(call, arguments=before + listed, comments=None)
            branch.append(ir.Evaluate(line, made))
        return [node]

    def _asserted(
        self, call: ir.Expression, body: Body, declared: list[Target]
    ) -> Body | None:
        """As in `local _, value = assert(coroutine.resume(thread))`."""
        arguments = library_call(call, "assert") or []
        if len(arguments) != 1 or type(spread := arguments[0]) is not ir.Spread:
            return None
        locals_ = [each for each in declared if isinstance(each, ir.Local)]
        if len(locals_) < len(declared) or not self.exported.isdisjoint(locals_):
            return None
        if any(each.variable.captured_by for each in locals_):
            return None
        if (node := self._start(spread.source)) is None:
            return None
        assert type(call) is ir.Call
        failing = Assert(call.site.line, building.boolean(False), self._problem(node))
        node.handler = [failing, ir.Unreachable(node.line, True)]
        for status in _mentioned(body).intersection(locals_[:1]):
            node.otherwise.append(ir.Declare(node.line, status, _status(True)))
        return self._finish(node, body, declared[1:], True)

    def _assignment(
        self,
        statement: ir.Statement,
        body: Body,
        call: ir.Expression,
        targets: list[Target],
        declares: bool,
    ) -> Body | None:
        node = self._start(call)
        if node is None:
            return None
        (status, *values), line = targets, node.line
        success, failure = _take_test(body, statement, status)
        if _ends_in_error(failure):
            failure.append(ir.Unreachable(line, True))
        later = _mentioned(body[body.index(statement) + 1 :]) | self.exported
        in_failure, in_success = _mentioned(failure), _mentioned(success)
        used = later | in_failure | in_success
        while declares and values and values[-1] not in used:
            values.pop()
        heading: Body = []
        locals_ = [each for each in values if isinstance(each, ir.Local)]
        if declares and isinstance(status, ir.Local):
            if status in later and not status.variable.is_assigned:
                fixed = [each for each in locals_ if not each.variable.is_assigned]
                self.control.statuses[status] = fixed
            if status not in used and values and not (success or failure):
                self.control.unchecked.add(node)
            if status in used:
                heading.append(ir.Declare(line, status, _status(True)))
                node.handler.append(assign(line, status, _status(False)))
        else:
            success.insert(0, assign(line, status, _status(True)))
            node.handler.append(assign(line, status, _status(False)))
        is_apart = (
            declares
            and len(locals_) == len(values)
            and in_failure.isdisjoint(values[1:])
            and self.exported.isdisjoint(values)
            and (later.isdisjoint(values) or not falls_through(failure))
            and not any(it.variable.captured_by for it in locals_)
            and not any(it.variable.is_assigned for it in locals_)
        )
        if is_apart and locals_ and locals_[0] in in_failure:
            is_shared = locals_[0] in later | in_success
            failure = self._with_own_variable(node, locals_[0], failure, is_shared)
            values = [] if (later | in_success).isdisjoint(values) else values
        elif is_apart or not values:
            node.handler += self._ignored(node)
        else:
            heading += [ir.Declare(line, each, None) for each in locals_ if declares]
            node.handler.insert(0, assign(line, values[0], self._problem(node)))
            node.handler += [assign(line, each, building.nil()) for each in values[1:]]
        node.handler += failure
        node.otherwise = success
        return heading + self._finish(node, body, values, is_apart)

    def _with_own_variable(
        self, node: Try, local: ir.Local, failure: Body, is_shared: bool
    ) -> Body:
        """The error's type then stays out of the result's."""
        name = "problem" if is_shared else local.variable.name
        own = variables.new_local(self.function.scope, name, node.line)

        def change(part: ir.Expression) -> ir.Expression:
            is_read = type(part) is ir.Read and part.local is local
            return variables.read(own) if is_read else part

        transform(failure, change)
        start = ir.Declare(node.line, own, self._problem(node))
        return [start, *failure, ir.Release(node.line, [own])]

    def _finish(
        self, node: Try, body: Body, targets: list[Target], declares: bool
    ) -> Body:
        assert node.call is not None
        inlined = inlining.inline(node.call, body, self.function, targets, declares)
        if inlined is None:
            node.body = take(node.line, node.call, targets, declares)
        else:
            node.body, node.call = inlined, None
        return [node]


def _status(value: bool) -> ir.Expression:
    return building.boxed(building.boolean(value))


def _saved(node: Try, operand: ir.Expression) -> ir.Expression:
    if type(operand) is ir.Spread:
        return replace(operand, source=_saved(node, operand.source))
    if operand.effect != ir.EFFECTFUL and not node.prelude:
        is_fixed = (
            type(operand) is not ir.Read or not operand.local.variable.is_assigned
        )
        if is_fixed or type(operand) is ir.Varargs:
            return operand
    elif operand.is_stable:
        return operand
    held = building.temporary("argument")
    node.prelude.append(ir.Save(node.line, held, operand))
    return held


def _tested(test: ir.Expression) -> tuple[ir.Expression | None, bool]:
    """The value whose truth it asks for, and whether it holds if that is true."""
    if type(test) is ir.Not:
        value, holds = _tested(test.test)
        return value, not holds
    return (test.operand if type(test) is ir.Truth else None), True


def _outcomes(node: ir.If, holds: bool) -> tuple[Body, Body]:
    """What runs if the value that it tests first is true, and what if it is false."""
    first, *others = node.branches
    rest: Body = [ir.If(others[0].line, others, node.otherwise)] if others else []
    rest = rest or node.otherwise
    return (first.body, rest) if holds else (rest, first.body)


def _take_test(body: Body, after: ir.Statement, status: Target) -> tuple[Body, Body]:
    """Removes a test of the status that comes next, and gives its outcomes."""
    for following in body[body.index(after) + 1 :]:
        if type(following) is ir.If:
            tested, holds = _tested(following.branches[0].test)
            if type(tested) is ir.Read and tested.local is status:
                body.remove(following)
                return _outcomes(following, holds)
        if type(following) is Assert and following.message.effect != ir.EFFECTFUL:
            tested, holds = _tested(following.test)
            if type(tested) is ir.Read and tested.local is status and holds:
                body.remove(following)
                following.test = building.boolean(False)
                return [], [following, ir.Unreachable(following.line, True)]
        if type(following) is not ir.Comment:
            break
    return [], []


def _ends_in_error(body: Body) -> bool:
    match without_comments(body):
        case [*_, ir.Evaluate(value=call)]:
            return library_call(call, "error") is not None
    return False


def _mentioned(body: Body) -> set[ir.Local]:
    found: set[ir.Local] = set()
    for node in all_nodes(body):
        found.update([node.local] if type(node) is ir.Read else ())
        found.update(variables.locals_assigned_by(node))
    return found
