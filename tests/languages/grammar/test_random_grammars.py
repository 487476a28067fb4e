"""Generated parsers against a plain matcher, on random grammars and inputs.

The matcher has no memo, no analysis and no choice by first token. It shares no code
with intopy. GRAMMAR_CASES sets how many grammars each test tries.
"""

import itertools
import os
import random

import pytest
from grammar_tools import build

from intopy import SourceError
from intopy.runtime.grammar import ParseError, Token

CASES = int(os.environ.get("GRAMMAR_CASES", "40"))
RULES = ["start", "r1", "r2", "r3"]
ACCEPTED = {"'a'": "a", "'b'": "b", '"c"': "c", "WORD": "cd", "'+'": "+"}
PREAMBLE = "@token WORD '[a-d]'\n@skip ' '\nwords: 'a' 'b' \"c\" '+'\n"


def random_atom(chance, depth):
    roll = chance.random()
    if roll < 0.5:
        return "token", chance.choice(list(ACCEPTED))
    if roll < 0.8 or depth == 0:
        return "rule", chance.choice(RULES)
    return "group", random_choice(chance, depth - 1)


def random_item(chance, depth):
    atom = random_atom(chance, depth)
    forms = ["", "?", "*", "+", ".", "&", "!", "~", "&&"]
    [form] = chance.choices(forms, [60, 9, 6, 5, 5, 4, 5, 4, 1])
    return (form, atom, random_atom(chance, 0)) if form else atom


def random_choice(chance, depth, rule=None):
    alternatives = []
    for _ in range(chance.randint(1, 3)):
        items = [random_item(chance, depth) for _ in range(chance.randint(1, 3))]
        if alternatives and chance.random() < 0.3:
            items = alternatives[-1][0][: chance.randint(1, 2)] + items[1:]
        elif rule and not alternatives and chance.random() < 0.4:
            items.insert(0, ("rule", rule))
        valued = [at for at, item in enumerate(items) if item[0] not in ("&", "!", "~")]
        kept = [at for at in valued if chance.random() < 0.7]
        action = chance.choice([None, (chance.randrange(100), kept), (None, kept[:1])])
        alternatives.append((items, action))
    if rule and chance.random() < 0.7:
        alternatives.append(([("token", chance.choice(list(ACCEPTED)))], None))
    return alternatives


def written(node):
    match node:
        case ("token" | "rule", text):
            return text
        case ("group", alternatives):
            return f"({written_choice(alternatives)})"
        case (".", body, separator):
            return f"{written(separator)}.{written(body)}+"
        case ("~", _, _):
            return "~"
        case ("?" | "*" | "+" as form, body, _):
            return written(body) + form
    # Only a group lets a forced item have a name.
    return f"(&&{written(node[1])})" if node[0] == "&&" else node[0] + written(node[1])


def written_choice(alternatives):
    lines = []
    for items, action in alternatives:
        tag, kept = action or (None, [])
        line = [f"v{at}=" * (at in kept) + written(it) for at, it in enumerate(items)]
        names = ", ".join(f"v{at}" for at in kept)
        if action:
            line.append(
                f"{{ {names or None} }}" if tag is None else f"{{ [{tag}, {names}] }}"
            )
        lines.append(" ".join(line))
    return " | ".join(lines)


def likely_input(chance, rules, node, depth=5):
    """What the grammar would accept if its choices had no order."""
    form, body = node[:2]
    if form == "token":
        return [chance.choice(ACCEPTED[body])]
    if form in ("&", "!", "~") or depth == 0:
        return []
    if form in ("rule", "group"):
        parts, _ = chance.choice(rules[body] if form == "rule" else body)
        depth -= 1
    else:
        least, most = int(form in ("+", ".", "&&")), 1 if form in ("?", "&&") else 2
        parts = [body] * chance.randint(least, most)
        parts[1:1] = [node[2]] * (form == "." and len(parts) == 2)
    return [t for part in parts for t in likely_input(chance, rules, part, depth)]


class Forced(Exception):
    pass


class TooSlow(Exception):
    pass


class Reference:
    """Each method gives a value and an end, or None."""

    def __init__(self, rules, tokens):
        self.rules, self.tokens, self.seeds, self.steps = rules, tokens, {}, 0

    def rule(self, name, at):
        if (name, at) in self.seeds:
            return self.seeds[name, at]
        best = self.seeds[name, at] = None
        while (found := self.choice(self.rules[name], at)) and (
            best is None or found[1] > best[1]
        ):
            best = self.seeds[name, at] = found
        del self.seeds[name, at]
        return best

    def choice(self, alternatives, start):
        for items, action in alternatives:
            at, values, is_cut = start, {}, False
            for place, item in enumerate(items):
                is_cut |= item[0] == "~"
                if (found := self.item(item, at)) is None:
                    break
                at = found[1]
                if item[0] not in ("&", "!", "~"):
                    values[place] = found[0]
            else:
                tag, kept = action or (None, values)
                chosen = [values[place] for place in kept]
                if tag is not None:
                    return [tag, *chosen], at
                if len(chosen) == 1:
                    return chosen[0], at
                return (None if action else chosen), at
            if is_cut:
                break
        return None

    def item(self, node, at):
        self.steps += 1
        if self.steps > 3000:
            raise TooSlow
        form, body = node[:2]
        if form == "token":
            is_there = at < len(self.tokens) and self.tokens[at] in ACCEPTED[body]
            return (self.tokens[at], at + 1) if is_there else None
        if form == "rule":
            return self.rule(body, at)
        if form == "group":
            return self.choice(body, at)
        if form == "~":
            return None, at
        found = self.item(body, at)
        if form == "?":
            return found or (None, at)
        if form in ("&", "!"):
            return (None, at) if bool(found) == (form == "&") else None
        if form == "&&":
            if found is None:
                raise Forced
            return found
        values = []
        while found:
            values.append(found[0])
            at = found[1]
            between = self.item(node[2], at) if form == "." else (None, at)
            found = between and self.item(body, between[1])
        return (values, at) if values or form == "*" else None


def texts(value):
    if isinstance(value, Token):
        return value.string
    return [texts(each) for each in value] if isinstance(value, list) else value


def expected_outcome(rules, start, tokens):
    try:
        found = Reference(rules, tokens).rule(start, 0)
    except Forced:
        return "forced"
    return [found[0]] if found and found[1] == len(tokens) else "mismatch"


def outcome(module, start, tokens):
    try:
        return [texts(module.parse(" ".join(tokens), start))]
    except ParseError as error:
        is_mismatch = error.expected or error.msg.startswith("unexpected")
        return "mismatch" if is_mismatch else "forced"


@pytest.mark.parametrize("seed", range(3))
def test_parsers_agree_with_a_plain_matcher(seed):
    chance = random.Random(seed)
    short = [t for n in range(3) for t in itertools.product("abcd+", repeat=n)]
    tried = accepted = 0
    while tried < CASES:
        rules = {name: random_choice(chance, 2, name) for name in RULES}
        grammar = PREAMBLE + "".join(
            f"{name}{' (memo)' * (chance.random() < 0.2)}: {written_choice(each)}\n"
            for name, each in rules.items()
        )
        try:
            module = build(grammar, as_text=tried % 20 == 0)
        except SourceError as error:
            assert {each.code for each in error.diagnostics} == {"empty-repetition"}
            continue
        tried += 1
        inputs = [(chance.choice(RULES), tokens) for tokens in short]
        for start in RULES * 12:
            inputs.append((start, likely_input(chance, rules, ("rule", start))[:12]))
        for start, tokens in inputs:
            try:
                expected = expected_outcome(rules, start, tokens)
            except TooSlow:
                continue
            assert outcome(module, start, tokens) == expected, (grammar, start, tokens)
            accepted += isinstance(expected, list) and len(tokens) > 1
    assert accepted > CASES * 2
