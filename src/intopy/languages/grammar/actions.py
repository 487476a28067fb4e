"""Code for the end of an alternative: its action, or else its default result."""

import ast

from intopy.emit import build
from intopy.languages.grammar import python, types
from intopy.languages.grammar.nodes import Alternative, Code
from intopy.languages.grammar.state import (
    Goal,
    Position,
    State,
    Statements,
    Value,
    Variables,
)
from intopy.languages.grammar.unit import Unit, self_member


def value_of(value: Value) -> ast.expr | None:
    if isinstance(value, Position):
        return value.within("tokens")
    return build.name(value) if value else None


def finish(
    unit: Unit, variables: Variables, alternative: Alternative, state: State, goal: Goal
) -> Statements:
    usage = unit.results.usage(alternative)
    never_gives = unit.results.never_gives(alternative, goal.is_invalid_rule)
    if alternative.action is None or usage.passed is not None:
        if never_gives:
            return []
        if not goal.wants_value:
            return goal.succeed(None, state)
        found = (value_of(state.values[at]) for at in sorted(usage.needed))
        values = [each for each in found if each]
        is_one = usage.passed is not None
        return goal.succeed(
            values[0] if is_one else ast.List(values, build.LOAD), state
        )
    before, tree = _action(
        unit, variables, alternative, alternative.action, state, goal
    )
    if never_gives:
        return [] if isinstance(tree, ast.Constant) else [*before, ast.Expr(tree)]
    if goal.is_invalid_rule:
        name, _ = variables.claim("result", None, state.live)
        is_given = build.compare(build.name(name), ast.IsNot(), build.constant(None))
        success = ast.If(is_given, goal.succeed(build.name(name), state), [])
        return [*before, build.assign(name, tree), success]
    if not goal.wants_value:
        return [*before, ast.Expr(tree), *goal.succeed(None, state)]
    return [*before, *goal.succeed(tree, state)]


def _action(
    unit: Unit,
    variables: Variables,
    alternative: Alternative,
    code: Code,
    state: State,
    goal: Goal,
) -> tuple[Statements, ast.expr]:
    """The statements that fetch what an action reads, and the action."""
    tree = python.action(code)
    usage = unit.results.usage(alternative)
    before: Statements = []
    names: dict[str, str] = {}
    texts: dict[str, str] = {}
    for at, name in usage.names.items():
        value = state.values[at]
        if isinstance(value, Position):
            # `DeclaredLexer` makes tokens on demand, so a text is far cheaper.
            if python.wants_only_text(tree, name):
                texts[name], _ = variables.claim(f"{name}_text", types.STR, state.live)
                before.append(build.assign(texts[name], value.within("texts")))
            else:
                names[name], _ = variables.claim(name, "token", state.live)
                before.append(build.assign(names[name], value.within("tokens")))
            state = state.with_live(texts.get(name), names.get(name))
        elif value is not None:
            names[name] = value
    own_names = {*names.values(), *texts.values()}
    last = build.call(self_member("last_token"), state.at.number())
    for pair, token, edge in (
        (python.START_NAMES, state.start.within("tokens"), "start"),
        (python.END_NAMES, last, "end"),
    ):
        if not usage.free.isdisjoint(pair):
            targets = build.targets([*map(build.target, pair)])
            before.append(build.assign(targets, build.attribute(token, edge)))
            own_names.update(pair)
    tree = python.with_sites(python.Renamer(names, texts).visit(tree), code, unit.sites)
    captured = sorted(own_names & python.deferred_names(tree))
    if captured and not goal.returns:
        # A lambda or generator must keep these values if the method reuses the names.
        signature = build.parameters([ast.arg(name) for name in captured])
        tree = build.call(ast.Lambda(signature, tree), *map(build.name, captured))
    return before, tree
