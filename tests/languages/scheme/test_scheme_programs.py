import re

import pytest
from scheme_tools import FORMS, output_of, python_of

from intopy.languages.scheme.expander.forms import SPECIALS
from intopy.languages.scheme.primitives import CALLBACK_POSITIONS, primitive
from intopy.languages.scheme.standard_libraries import LIBRARIES

ITERATIONS = 5000  # Far more than this process has frames for.


def test_every_exported_name_is_implemented():
    names = {name for text in LIBRARIES.values() for name in text.split()}
    assert len(names) > 450
    for name in (names - SPECIALS.keys()) | CALLBACK_POSITIONS.keys():
        assert primitive(name).counts


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "call",
    [
        "(again (- n 1))",
        "(apply again (list (- n 1)))",
        "(call-with-values (lambda () (- n 1)) again)",
        "(or #f (and #t (again (- n 1))))",
        "(cond ((- n 1) => again))",
        "((case-lambda ((m) (again m))) (- n 1))",
        "(guard (e (#t (again e))) (raise (- n 1)))",
        "(call/cc (lambda (k) (spin (- n 1))))",
        "(call/cc (lambda (k) (if (< n 0) (k 0) (again (- n 1)))))",
        "(call/cc (lambda (k) (apply spin (list (- n 1)))))",
        "(call/cc (lambda (k) (call/cc (lambda (j) (spin (- n 1))))))",
        "(call/cc (lambda (k) (guard (e (#t (spin e))) (raise (- n 1)))))",
        "(let ((m (call/cc (lambda (k) (set! kept k) (step n)))))"
        " (again (step (+ m 1))))",
        "((lambda rest (again (car rest))) (- n 1))",
    ],
)
def test_tail_call_takes_no_stack(call, form):
    text = f"""
        (define again #f) (define kept #f) (define minus #f)
        (define (step n) (minus n 1))
        (define (spin n) (if (= n 0) 'done {call}))
        (set! again spin) (set! minus -)
        (display (spin {ITERATIONS}))"""
    assert output_of(text, form) == "done"


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("(+ (id #t) 1)", "expected a number, got #t"),
        ("(cadr (id '(1)))", "expected a pair, got ()"),
        ("(vector-ref (id #(1)) -1)", "expected an exact non-negative integer, got -1"),
        ("(vector-ref (id #(1)) 1)", "index out of range"),
        ("(/ (id 1) 0)", "division by zero"),
        ("((id 1))", "attempt to call a value that is not a procedure"),
        ("(id)", "wrong number of arguments to id"),
        ("(nowhere 1)", "unbound variable: nowhere"),
        ("(point-x (id 1))", "expected a value of type point, got 1"),
        ("(car (make-point 1))", "expected a pair, got #<point>"),
        ("(raise (list 1))", "uncaught exception: (1)"),
        ('(error "bad:" 1 "s")', 'bad: 1 "s"'),
        ("(letrec ((a b) (b 1)) a)", "unbound variable: b"),
        ("(let f () (+ 1 (f)))", "recursion too deep"),
    ],
)
def test_error_is_the_same_in_every_form(expression, message, form):
    text = f"""
        (define-record-type point (make-point car) point? (car point-x))
        (define (id x) x) (map id '()) {expression}"""
    assert output_of(text, form) == f"error: {message}"


@pytest.mark.parametrize("form", FORMS[:2])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(+ 1 " * 1200 + "0" + ")" * 1200, "1200"),
        ("(+ " + "1 " * 1200 + ")", "1200"),
        (
            "(let ((x 399)) (cond"
            + "".join(f"((= x {n}) {n})" for n in range(400))
            + "))",
            "399",
        ),
        ("(do ((i 0 (+ i 1))) ((= i 1) 7) " * 30 + "0" + ")" * 30, "7"),
        (
            "((car (list (lambda (x) (newline (open-output-string))" * 110
            + "x"
            + "))) 5)" * 110,
            "5",
        ),
    ],
    ids=["nested sum", "long sum", "long cond", "nested loops", "nested functions"],
)
def test_size_is_no_limit(text, expected, form):
    assert output_of(f"(display {text})", form) == expected


def test_only_a_kept_continuation_needs_continuation_passing():
    escaping = "(define (f xs) (call/cc (lambda (k) (for-each k xs) 0))) (f '(1))"
    kept = "(define (f) (+ 1 (call/cc (lambda (k) (list k))))) (f)"
    assert not re.search(r"then\(|drive\(", python_of(escaping))
    assert "then(" in python_of(kept)


def test_escape_that_no_tail_call_can_reach_again_stays_an_exception():
    text = python_of("""
        (define (f x) (call/cc (lambda (k) (if x (k 1) (guard (e (#t 2)) (x))))))
        (define (g h) (call/cc (lambda (k) (h))))
        (display (map f (list (g list))))""")
    assert "drive(" not in text


@pytest.mark.parametrize("form", FORMS)
def test_interaction_environment_has_the_programs_definitions(form):
    text = """
        (define total 1)
        (define (bump! n) (set! total (+ total n)) total)
        (define-syntax twice (syntax-rules () ((_ e) (begin e e))))
        (define-record-type cell (make-cell v) cell? (v cell-v))
        (define (now) total)
        (define here (interaction-environment))
        (display (eval '(twice (bump! (cell-v (make-cell 2)))) here))
        (eval '(set! total (list total)) here)
        (display total)
        (eval '(define (now) 'replaced) here)
        (display (now))
        (display (eval '(let ((total 7)) total) here))"""
    assert output_of(text, form) == "5(5)replaced7"


def test_eval_in_another_environment_shares_nothing():
    assert "share_" not in python_of("(define x 1) (eval 'x (environment '(srfi 1)))")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_line_ending_in_a_string_is_a_newline(ending):
    text = '\ufeff; é\n(write "a\nb\\\n  c\\r") ; end'.replace("\n", ending)
    assert output_of(text) == '"a\\nbc\\r"'


def test_loops_and_known_groups_need_no_trampoline():
    text = python_of("""
        (define (ping n) (if (= n 0) 0 (pong (- n 1))))
        (define (pong n) (if (= n 0) 1 (ping (- n 1))))
        (display (ping 9))""")
    assert "while True:" in text and "tail_call" not in text


def test_eval_keeps_definitions_and_shares_continuations():
    text = """
        (define here (interaction-environment))
        (eval '(define (f) (g)) here)
        (eval '(define (g) 'late) here)
        (display (eval '(f) here))
        (define turns 0)
        (let ((k (eval '(call/cc values) here)))
          (set! turns (+ turns 1))
          (if (< turns 3) (k k)))
        (display turns)
        (eval '(if) here)"""
    assert output_of(text) == "late3error: if: expected (if TEST THEN [ELSE])"


def test_redefined_built_in_is_itself_until_then():
    text = "(define old abs) (define (abs x) (list (old x))) (display (abs -1))"
    assert output_of(text) == "(1)"


def test_inlined_calls_keep_their_meaning():
    text = """
        (define (zero x) (eqv? x 0))
        (define (both a b) (list a b))
        (define (half n) (quotient n 2))
        (define (middle s) (substring s 1 2))
        (write (map zero '(0 0.0 #f a)))
        (write (map both (list (half -7) (half 7)) (map middle '("abc" "xy"))))"""
    assert not re.search(r"is_eqv\(|list_\(a|substring\(", python_of(text, True))
    assert output_of(text, "optimised") == '(#t #f #f #f)((-3 "b") (3 "y"))'
