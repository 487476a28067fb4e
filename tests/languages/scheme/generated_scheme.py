"""Random Scheme programs that always end, and whose output R7RS fixes.

Effects stand only where their order is specified, since that of operands is not.
"""

import random

PRELUDE = """
(import (scheme base) (scheme write) (scheme char) (scheme case-lambda))
(define-record-type point (make-point x y) point? (x point-x set-point-x!) (y point-y))
(define level (make-parameter 1))
(define (show value) (write value) (newline))
(define-syntax swap!
  (syntax-rules () ((_ a b) (let ((x a)) (set! a b) (set! b x)))))
"""
NAMES = ["x", "y", "i", "x-2", "value", "result", "class", "is-x", "x?", "len", "str"]
# In a template, {i} is an exact integer, {n} any real, {b} a boolean, {l} a list of
# integers, {s} a string and {a} anything. {i:u} also sees the new integer u.
TEMPLATES = {
    "i": [
        "(+ {i} {i})",
        "(- {i} {i})",
        "(- {i} 1)",
        "(* {i} {i})",
        "(- {i})",
        "(quotient {i} 3)",
        "(remainder {i} -4)",
        "(modulo {i} (+ 1 (abs {i})))",
        "(min {i} {i})",
        "(length {l})",
        "(string-length {s})",
        "(apply + {l})",
        "(exact (round {n}))",
        "(vector-ref (vector {i} {i}) (modulo {i} 2))",
        "(point-y (make-point {a} {i}))",
        "(level)",
        "(let (({w} {a}))"
        " (if (pair? {w}) (if (exact-integer? (car {w})) (car {w}) 0) 1))",
        "(let {w} (({u} 0) ({v} {i})) (if (= {u} 3) {v} ({w} (+ {u} 1) {i:uv})))",
        "(let {w} (({u} 3) ({v} {i})) (cond ((zero? {u}) {v}) ({b:uv} {i:u})"
        " (else ({w} (- {u} 1) (+ {v} (quotient {u} 2))))))",
        "(do (({w} {l} (cdr {w})) ({u} 0 (+ {i:u} (car {w})))) ((null? {w}) {u}))",
        "(let (({w} {i}))"
        " (do (({u} 0 (+ {u} 1))) ((>= {u} 3) {w}) (set! {w} (+ {w} {i:u}))))",
        "(let (({w} {i}) ({v} {i})) (swap! {w} {v}) (- {w} {v}))",
        "(letrec ((ping (lambda ({u}) (if (< {u} 1) {i:u} (pong (- {u} 1) 2))))"
        " (pong (lambda ({u} {v}) (if {b:uv} {v} (ping (- {u} 1)))))) (ping 5))",
        "(let (({w} (make-point {i} 0))) (set-point-x! {w} {i}) (point-x {w}))",
        "(let (({w} (make-vector 2 {i}))) (vector-set! {w} 1 {i}) (vector-ref {w} 1))",
    ],
    "n": [
        "{i}",
        "(/ {i} 4)",
        "(+ {n} {n})",
        "(- {n} 0.5)",
        "(* {n} 2/3)",
        "(inexact {n})",
    ],
    "b": [
        "(< {i} {i})",
        "(> {i} 0)",
        "(<= {n} {n} {n})",
        "(= {n} {i})",
        "(even? {i})",
        "(not {a})",
        "(and {b} {b} {b})",
        "(or {b} {b})",
        "(null? {l})",
        "(pair? {a})",
        "(point? {a})",
        "(equal? {a} {a})",
        "(eqv? {i} {a})",
        "(eq? 'a {a})",
        "(string<? {s} {s})",
    ],
    "l": [
        "(cons {i} {l})",
        "(list {i} {i})",
        "(append {l} {l})",
        "(reverse {l})",
        "`(1 ,{i} ,@{l})",
        "(map (lambda ({u}) {i:u}) {l})",
        "((lambda {w} {w}) {i} {i})",
        "(do (({u} 0 (+ {u} 1)) ({w} '() (cons (lambda () {i:u}) {w})))"
        " ((= {u} 3) (map (lambda (f) (f)) {w})))",
    ],
    "s": [
        "(string-append {s} {s})",
        "(number->string {i})",
        "(string-upcase {s})",
        '(substring (string-append {s} "abc") 1 3)',
    ],
    "a": [
        "{i}",
        "{b}",
        "{l}",
        "{s}",
        "(or {a} {a})",
        "(and {a} {a})",
        "(cons {a} {a})",
    ],
}
# These fit any type, for which {t} stands.
CONTROL = [
    "(if {b} {t} {t})",
    "(if {a} {t} {t})",
    "(let (({u} {i}) ({v} {i})) {t:uv})",
    "(let* (({u} {i}) ({v} {i:u})) {t:uv})",
    "(let () (define ({w} {u}) {t:u}) ({w} {i}))",
    "(cond ({b} {t}) ((memv {i} {l}) => (lambda ({w}) {t})) (else {t}))",
    "(case {i} ((0 1) {t}) ((2 a) {t}) (else {t}))",
    "((if {b} (lambda ({u}) {t:u}) (case-lambda (() 0) (({v}) {t:v}))) {i})",
    "(call/cc (lambda ({w}) (when {b} ({w} {t})) {t}))",
    "(guard ({w} ((symbol? {w}) {t})) (if {b} (raise 'stop) {t}))",
    "(guard ({w} (#t {t})) (car {i}))",
    "(let-values ((({u} {v}) (values {i} {i}))) {t:uv})",
    "(parameterize ((level {i})) {t})",
    "(dynamic-wind (lambda () #f) (lambda () {t}) (lambda () #f))",
]
REENTRY = (
    "(let ((again #f) (turns 0))"
    " (let (({u} (call/cc (lambda (k) (set! again k) {i}))))"
    " (set! turns (+ turns 1)) (if (< turns 3) (again (+ {u} 1)) {t:u})))"
)
LEAVES = {
    "i": ["0", "1", "2", "-3", "7", "100000000000000000000"],
    "n": ["1.5", "1/3", "2"],
    "b": ["#t", "#f"],
    "l": ["'()", "'(1 2 3)"],
    "s": ['"ab"', '""'],
    "a": ["'a", "#f", "#\\x", "0", "'#(1)"],
}


class _Hole:
    def __init__(self, fill):
        self.__format = fill

    def __format__(self, seen):
        return self.__format(seen)


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.control = CONTROL + [REENTRY] * (seed % 3 == 0)
        self.functions = []

    def expression(self, kind, depth, integers):
        choose = self.random.choice
        if depth <= 0 or self.random.random() < 0.1:
            is_variable = kind in "ina" and integers and self.random.random() < 0.7
            return choose(integers if is_variable else LEAVES[kind])
        calls = [f"({name} {{i}} {{i}})" for name, of in self.functions if of == kind]
        is_control = self.random.random() < 0.35
        template = choose(self.control if is_control else TEMPLATES[kind] + calls)
        names = dict(zip("uvw", self.random.sample(NAMES, 3), strict=True))
        hidden = {name for key, name in names.items() if f"{{{key}}}" in template}
        visible = [name for name in integers if name not in hidden]

        def hole(of):
            return _Hole(
                lambda seen: self.expression(
                    of, depth - 1, visible + [names[key] for key in seen]
                )
            )

        holes = {of: hole(of) for of in TEMPLATES}
        return template.format(t=hole(kind), **holes, **names)

    def program(self, size):
        lines = [PRELUDE]
        for number in range(size):
            kind = self.random.choice("iiinblsa")
            body = self.expression(kind, 3, ["x", "y"])
            lines.append(f"(define (f{number} x y) {body})")
            lines.append(f"(show (list (f{number} 2 5) (f{number} {number % 3} -1)))")
            lines.append(f"(show {self.expression(kind, 2, [])})")
            if number < 3:
                self.functions.append((f"f{number}", kind))
        return "\n".join(lines)


def program(seed, size=12):
    return Generator(seed).program(size)
