import shutil
from pathlib import Path

import pytest
from command_line import intopy, output_of, python, write

LIBRARY = """(define-library (geo shapes)
  (export (rename square-area area) sum-of)
  (import (scheme base))
  (include "sums.scm")
  (begin
    (define (square-area side)
      (* side side))))
"""
SUMS = "(define (sum-of f items) (apply + (map f items)))"
MAIN = "(import (scheme base) (scheme write) (geo shapes)) (display (area {}))"


@pytest.fixture
def library(workspace):
    write({"lib/geo/shapes.sld": LIBRARY, "lib/geo/sums.scm": SUMS})


def test_changed_library_is_noticed_by_both_caches(library):
    write({"main.scm": MAIN.format(3)})
    for operator, expected in (("*", "9"), ("+", "6")):
        write({"lib/geo/shapes.sld": LIBRARY.replace("(* ", f"({operator} ")})
        assert output_of(intopy("run", "-I", "lib", "main.scm")) == expected
        output_of(intopy("transpile", "-I", "lib", "main.scm", "-o", "main.py"))
        assert output_of(python("main.py")) == expected
    assert "no library (geo shapes)" in intopy("run", "main.scm")[2]


def test_error_in_a_library_names_its_file(library):
    write({"lib/main.scm": MAIN.format("'x")})
    message = "intopy: geo/shapes.sld:7: expected a number, got x\n"
    assert intopy("run", "lib/main.scm") == (1, "", message)


def test_endless_recursion_is_an_error(workspace):
    write({"main.scm": "(define (f)\n  (+ 1 (f)))\n(f)"})
    assert intopy("run", "main.scm") == (
        1,
        "",
        "intopy: main.scm:2: recursion too deep\n",
    )


def test_arguments_input_files_and_exit(workspace):
    write({"main.scm": """
        (with-output-to-file "out" (lambda () (write (list (read) (read-line)))))
        (write (cons (call-with-input-file "out" read) (command-line)))
        (dynamic-wind newline (lambda () (exit 3)) (lambda () (display "left")))"""})
    shown = '(((1 2) " x") "main.scm" "a")\nleft'
    assert intopy("run", "main.scm", "a", input="(1\n2) x\n") == (3, shown, "")


def test_chunks_share_their_definitions():
    chunks = ["-e", "(define x 4)", "-e", "(display (* x x))"]
    assert output_of(intopy("run", "--lang", "scheme", *chunks)) == "16"


def test_session_is_its_own_interaction_environment():
    shown = "(display (eval 'x (interaction-environment)))"
    chunks = ["-e", "(define x 4)", "-e", shown]
    assert output_of(intopy("run", "--lang", "scheme", *chunks)) == "4"


def test_repl_keeps_definitions_macros_and_continuations():
    lines = """(* (* 1 3) 5)
        (define (twice x)
          (double x))
        (twice 1)
        (define (double x) (* 2 x))
        (define-syntax both (syntax-rules () ((_ e) (list e e))))
        (both (twice 4))
        (define k #f)
        (+ 1 (call/cc (lambda (c) (set! k c) 1)))
        (k 10)
        (define cons list)
        (cons "a" 2)
"""
    _, output, errors = intopy("repl", "--lang", "scheme", input=lines)
    assert output.split("\n") == ["15", "(8 8)", "2", "11", '("a" 2)', ""]
    assert "stdin:2: unbound variable: double" in errors


def test_python_imports_a_library(library):
    script = """if True:
        import sys, intopy
        sys.path.insert(0, "lib")
        intopy.install()
        from geo.shapes import area, sum_of
        print(area(4), sum_of(area, [1, 2]), sum_of(len, ["ab", [1]]))
        area("x")"""
    status, output, errors = python("-c", script)
    assert (status, output) == (1, "16 5 3\n")
    assert 'SchemeError: expected a number, got "x"' in errors
    assert errors.endswith("shapes.sld:7\n")


def test_a_library_from_an_earlier_release_is_still_imported(workspace):
    shutil.copy(Path(__file__).with_name("stored_counter.py.txt"), "counter.py")
    script = "import counter as c; print(c.next_(), c.label)"
    assert output_of(python("-c", script)) == "1 clicks\n"


def test_check_tokens_and_ast(workspace):
    write({"main.scm": "(define (f x) x)\n(f 1 2)\n(g (car))"})
    _, output, errors = intopy("check", "main.scm")
    for text in ("arguments to 'f'", "'g' is not defined", "arguments to 'car'"):
        assert text in output + errors
    assert "open" in output_of(intopy("tokens", "main.scm"))
    assert "Atom text='define'" in output_of(intopy("ast", "main.scm"))


def test_python_sees_a_variable_change(workspace):
    text = "(define the-count 0) (define (next!) (set! the-count (+ the-count 1)))"
    write({"hooked.scm": text, "made.scm": text})
    output_of(intopy("transpile", "made.scm", "--library", "-o", "made.py"))
    for name in ("hooked", "made"):
        program = f"import intopy; intopy.install(); import {name} as m; m.next_();"
        program += "print(m.the_count, hasattr(m, 'other'))"
        assert output_of(python("-c", program)) == "1 False\n"


@pytest.mark.parametrize(
    "imports",
    ["(rename (geo shapes) (area square))", "(rename (scheme cxr) (caddr square))"],
)
def test_eval_never_takes_an_import_for_its_standard_namesake(library, imports):
    text = f"""(import (except (scheme base) square) (scheme write) (scheme eval)
      (scheme repl) {imports})
      (write (eval '(abs -1) (interaction-environment)))
      (write (eval '(square 2) (interaction-environment)))"""
    write({"main.scm": text})
    status, printed, errors = intopy("run", "-I", "lib", "main.scm")
    assert (status, printed) == (1, "1")
    assert "lacks this program's own 'square'" in errors


def test_nor_a_definition_of_an_imported_module(workspace):
    write({"m.scm": "(define (square x) 0) (define (f) (eval '(square 2)))"})
    program = "import intopy; intopy.install(); import m; m.f()"
    assert "lacks this program's own 'square'" in python("-c", program)[2]


def test_a_continuation_does_not_return_into_a_finished_lookup(workspace):
    text = """(import (scheme base) (scheme write) (srfi 69))
      (define k #f)
      (define (hasher x) (call/cc (lambda (c) (set! k c) 1)))
      (hash-table-set! (make-hash-table (lambda (a b) (eq? a b)) hasher) 'a 1)
      (display "once")
      (k 1)"""
    write({"main.scm": text})
    status, printed, errors = intopy("run", "main.scm")
    assert (status, printed) == (1, "once")
    assert "a continuation cannot re-enter" in errors
