;; Evaluated code sees the program's own definitions.
(import (scheme base) (scheme write) (scheme eval) (scheme repl))

(define total 1)
(define (bump! n) (set! total (+ total n)))
(define-syntax twice (syntax-rules () ((_ e) (begin e e))))

(eval '(twice (bump! 2)) (interaction-environment))
(write total)
(newline)
