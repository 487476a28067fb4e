"""Seeded programs of several modules, of the kind that people port, and their inputs.

A program is a folder: classes, functions that use them, and a few scenarios. A project
holds any number, and its `main.lua` runs the scenario that its first argument names.
"""

import random
import re
import subprocess
from collections import defaultdict
from functools import partial
from itertools import count
from textwrap import indent

from port_templates import (
    EXPRESSIONS,
    IDIOMS,
    LISTS,
    LITERALS,
    POINT,
    READERS,
    SHOWN,
    STATEMENTS,
)

from bench.measure import ENVIRONMENT

SCENARIOS = 3
# The arguments after the first, in the order of `READERS`.
RECORDED = ["2", "3", "7", "6", "north 12 gate", "red", "4,9,2,7,5", "8", "extra"]
OTHERS = [
    ["0", "0", "-1", "4", "9", "1", "3", "2.0", "-3"],
    ["0", "0", "1", "5", "-1"],
    ["0", "0", "-5", "1", "40"],
    ["0", "2.5", "2.0", "-3", "0.0", "1", "-0.5", "1e3"],
    ["", "", "a", "10", "x,,y", "Hi There", "1.5"],
    ["black", "", "blue", "green"],
    ["", "", "3", "0,0,0,0", "-2,6", "1,2,3,4,5,6,7"],
    ["0", "-2", "none", None],
    ["", None],
]
_RECORDED_SHARE = 0.8
_PLACEHOLDER = re.compile(r"([$@!&^])([a-z]+)(\d?)")
_FIELDS = {"size": "int", "label": "str", "items": "ints", "extra": "maybe"}
_SCALARS = ["int", "int", "num", "float", "str", "bool", "maybe", "maybestr"]


def inputs(seed, number):
    """Each strays from the recorded input in only one argument or two."""
    chance = random.Random(f"inputs {seed}")
    for _ in range(number):
        words = [*RECORDED]
        for position in chance.sample(range(len(words)), chance.choice([1, 1, 2])):
            words[position] = chance.choice(OTHERS[position])
        yield words[: words.index(None)] if None in words else words


class _Writer:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.numbers = count(1)
        # Most programs use only some of the templates. With all of them in each, one
        # that stays dynamic would keep the others from being typed, and so tested.
        self.share = self.chance.choice([0.1, 0.2, 0.2, 0.4, 1])
        self.statements = self.some(STATEMENTS) + ["print($tag, $int)"]
        self.expressions = defaultdict(list)
        for kind, templates in EXPRESSIONS.items():
            self.expressions[kind] = self.some(templates)
        # Each variable or field in scope, its type, and whether it may be assigned.
        self.scope = []
        self.depth = 0

    def some(self, templates):
        return [each for each in templates if self.chance.random() < self.share]

    def variables(self, kind, is_assigned=False):
        return [n for n, k, may in self.scope if k == kind and (may or not is_assigned)]

    def fits(self, template):
        return all(
            self.variables(kind, sign == "!")
            for sign, kind, _ in _PLACEHOLDER.findall(template)
            if sign in "@!" or (kind == "obj" and not self.expressions[kind])
        )

    def expression(self, kind, depth=0):
        names = self.variables(kind)
        templates = [*filter(self.fits, self.expressions[kind])]
        is_leaf = not templates or self.chance.random() < 0.2 + 0.35 * depth
        if is_leaf and names and (self.chance.random() < 0.85 or kind == "obj"):
            return self.chance.choice(names)
        if is_leaf and kind in LITERALS:
            return self.chance.choice(LITERALS[kind])
        return self.line(self.chance.choice(templates), {}, [], depth + 1)

    def line(self, template, chosen, declared, depth=0):
        def fill(match):
            sign, kind, digit = match.groups()
            if kind == "tag":
                return f'"t{next(self.numbers)}"'
            if sign == "$":
                return self.expression(kind, depth)
            if digit and match[0] in chosen:
                return chosen[match[0]]
            if sign in "@!":
                name = self.chance.choice(self.variables(kind, sign == "!"))
            else:
                name = f"{kind}_{next(self.numbers)}"
                declared.append((name, kind, sign == "&" and kind != "fn"))
                chosen.setdefault("lasting", []).extend(declared[-1:] * (sign == "&"))
            chosen[match[0]] = name
            return name

        return _PLACEHOLDER.sub(fill, template)

    def statement(self):
        roll, kinds = self.chance.random(), [*LITERALS, *_SCALARS, "obj", "ints"]
        kind = self.chance.choice(kinds)
        if roll < 0.25 and self.fits(f"${kind}"):
            template = f"local &{kind} = ${kind}"
        elif roll < 0.45:
            template = f"print($tag, ${', $'.join(self.chance.sample(_SCALARS, 2))})"
        else:
            template = self.chance.choice(
                [
                    each
                    for each in self.statements
                    if self.fits(each) and (self.depth < 2 or "$block" not in each)
                ]
            )
        outer, chosen, lines = [*self.scope], {}, []
        for line in template.split("\n"):
            declared = []
            if line.strip() == "$block":
                lines.append(indent(self.block(1, 2), line.removesuffix("$block")))
            else:
                lines.append(self.line(line, chosen, declared))
            # A function that could call itself might never end.
            self.scope += [each for each in declared if each[1] != "fn"]
        self.scope = outer + chosen.get("lasting", [])
        return "\n".join(lines)

    def block(self, fewest, most, ending=None):
        """`ending` makes its last lines, while its variables are still in scope."""
        outer = [*self.scope]
        self.depth += 1
        lines = [self.statement() for _ in range(self.chance.randint(fewest, most))]
        lines += ending() if ending else []
        self.depth -= 1
        self.scope = outer
        return "\n".join(lines)

    def shown(self):
        plain = [name for name, kind, _ in self.scope if kind not in (*SHOWN, "fixed")]
        return [f'print("end", {", ".join(plain)})'] + [
            f'print("{name}", {SHOWN[kind].format(name)})'
            for name, kind, _ in self.scope
            if kind in SHOWN
        ]

    def function(self, name, kinds, result, visible=(), most=2):
        """`result` is a template for its last line, or makes its last lines."""
        names = [f"{kind}_{next(self.numbers)}" for kind in kinds]
        self.scope = [*visible]
        lines = [f"function {name}({', '.join(names)})"]
        for parameter, kind in zip(names, kinds, strict=True):
            if kind == "maybe" and self.chance.random() < 0.3:
                lines.append(f"  {parameter} = {parameter} or 5")
                kind = "int"
            self.scope.append((parameter, kind, True))
        ending = result if callable(result) else lambda: [self.line(result, {}, [])]
        body = self.block(most // 2, most, ending)
        return "\n".join([*lines, indent(body, "  "), "end"])

    def signature(self):
        kinds = ["index", "key", "map", "rec", "ints", "ints", "count", *_SCALARS]
        chosen = self.chance.sample(kinds, self.chance.randint(1, 3))
        return chosen, self.chance.choice(_SCALARS)

    def classes(self, idiom):
        """A base class, and one that overrides its methods."""
        fields = [(f"self.{name}", kind, True) for name, kind in _FIELDS.items()]
        signatures = {f"act_{n}": self.signature() for n in range(3)}
        parts = []
        for name, form in (("Crate", "base"), ("Barrel", "derived")):
            body = "\n".join(f"  self.{field} = {field}" for field in _FIELDS)
            if form == "derived":
                body = "  self.rate = size / 2"
                fields.append(("self.rate", "float", True))
            text = idiom[form].replace("PARAMETERS", ", ".join(_FIELDS))
            parts += [text.replace("BODY", body), f"NAME.limit = {len(name)}"]
            for method, (kinds, result) in signatures.items():
                value = f"${result}"
                if form == "derived" and self.chance.random() < 0.4:
                    continue
                if form == "derived" and self.chance.random() < 0.5:
                    value = f"{idiom['inherited']}{method}(self, {_listed(kinds)})"
                visible = [*fields, ("self.limit", "int", False)]
                heading = f"NAME:{method}"
                parts.append(self.function(heading, kinds, f"return {value}", visible))
            if form == "base":
                shown = 'return self.label .. "#" .. self.size'
                parts.append(f"function NAME:__tostring() {shown} end")
            parts = [p.replace("NAME", name).replace("BASE", "Crate") for p in parts]
        for name in ("Crate", "Barrel"):
            make = idiom["make"].replace("NAME", f"model.{name}")
            made = make.replace("ARGUMENTS", "$int, $str, $ints, $maybe")
            self.expressions["obj"].append(made)
        for method, (kinds, result) in signatures.items():
            self.expressions[result] += [f"@obj:{method}({_listed(kinds)})"] * 4
        self.expressions["int"] += ["@obj.size", "@obj.limit", "@obj.items[$index]"]
        return [*parts, "return { Crate = Crate, Barrel = Barrel }"]

    def rules(self):
        parts = ["local rules = {}", "local calls = 0"]
        for number in range(3):
            (kinds, result), name = self.signature(), f"rules.rule_{number}"
            visible = [("calls", "int", True)]
            parts.append(self.function(name, kinds, f"return ${result}", visible, 3))
            self.expressions[result] += [f"{name}({_listed(kinds)})"] * 3
        return [*parts, "return rules"]

    def scenarios(self):
        parts, calls = ["local scenarios = {}"], []
        for number in range(SCENARIOS):
            name = f"scenario_{number}"
            parts.append("local " + self._scenario(name))
            calls.append(
                f"  if which == {number} then {name}({', '.join(READERS)}) end"
            )
        reads = [f"  local {k} = {self.chance.choice(r)}" for k, r in READERS.items()]
        run = "\n".join(["function scenarios.run(which)", *reads, *calls, "end"])
        return [*parts, run, "return scenarios"]

    def _scenario(self, name):
        """It starts with a few containers and an object, made from its parameters."""

        def rest():
            containers = ["map", "rec", "recs", "strs", "nums", "grid", "set", "names"]
            lines = []
            for kind in ["float", "obj", *self.chance.sample(containers, 3)]:
                declared = []
                lines.append(self.line(f"local &{kind} = ${kind}", {}, declared))
                self.scope += declared
            self.depth -= 1
            lines.append(self.block(4, 8, self.shown))
            self.depth += 1
            return lines

        return self.function(name, [*READERS], rest, most=0)


def _listed(kinds):
    return ", ".join(f"${kind}" for kind in kinds)


def program(seed, common=None):
    """Its files. With `common`, it shares that folder's generic modules with others."""
    writer, folder = _Writer(seed), f"p{seed}"
    style = writer.chance.choice([*IDIOMS])
    idiom, library = IDIOMS[style], common or folder
    files = {f"{library}/lists.lua": LISTS}
    heading = [f'local lists = require("{library}.lists")']
    needs = []
    if "module" in idiom:
        files[f"{library}/{style}.lua"] = idiom["module"]
        needs = [f'local class = require("{library}.{style}")']
    for name, parts in (
        ("model", lambda: writer.classes(idiom)),
        ("rules", writer.rules),
        ("scenarios", writer.scenarios),
    ):
        body = "\n\n".join(parts())
        if "Point." in body:
            files[f"{library}/point.lua"] = POINT
            needs.append(f'local Point = require("{library}.point")')
        files[f"{folder}/{name}.lua"] = "\n".join([*heading, *needs, "", body, ""])
        heading.append(f'local {name} = require("{folder}.{name}")')
        needs = []
    if common is None:
        files[f"{library}/lists.lua"] = _lists_used_by([*files.values()][1:])
    return files


def _lists_used_by(texts):
    used = set(re.findall(r"lists\.(\w+)", "".join(texts)))
    used |= {"find"} if "contains" in used else set()
    return "\n\n".join(
        part
        for part in LISTS.split("\n\n")
        if not (name := re.match(r"function lists\.(\w+)", part)) or name[1] in used
    )


def write_project(files, seeds, folder):
    """Some scenarios are never recorded, among them any that would fail there."""
    for name, text in {**files, "main.lua": _main(seeds, ())}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    run = partial(subprocess.run, cwd=folder, env=ENVIRONMENT, capture_output=True)
    passing = [
        name
        for name in scenarios_of(seeds)
        if random.Random(name).random() < _RECORDED_SHARE
        and run(["lua5.4", "main.lua", name, *RECORDED]).returncode == 0
    ]
    (folder / "main.lua").write_text(_main(seeds, passing))


def scenarios_of(seeds):
    return [f"{seed}.{number}" for seed in seeds for number in range(SCENARIOS)]


def _main(seeds, recorded):
    """The first argument is `SEED.SCENARIO`, or `all` for the recorded scenarios."""
    lines = [f'local p{seed} = require("p{seed}.scenarios")' for seed in seeds]
    lines += ["", "local which = arg[1]"]
    for seed in seeds:
        for number in range(SCENARIOS):
            name = f"{seed}.{number}"
            test = f'which == "{name}"' + ' or which == "all"' * (name in recorded)
            lines.append(f"if {test} then p{seed}.run({number}) end")
    return "\n".join(lines) + "\n"
