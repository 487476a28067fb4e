; Each turn of a loop has its own variables, however the loop is written.
(import (scheme base) (scheme write))
(define (show x) (write x) (newline))
(define (call-all thunks) (map (lambda (thunk) (thunk)) thunks))

(show (call-all (do ((i 0 (+ i 1)) (made '() (cons (lambda () i) made))) ((= i 3) made))))

(define (counters n made)
  (if (= n 0)
      made
      (counters (- n 1) (cons (lambda () (set! n (+ n 10)) n) made))))
(let ((all (counters 3 '())))
  (call-all all)
  (show (call-all all)))

; Two local procedures that call each other, and outlive their turn.
(define (parities limit)
  (let loop ((i 0) (made '()))
    (define (even n) (if (= n 0) (list i 'even) (odd (- n 1))))
    (define (odd n) (if (= n 0) (list i 'odd) (even (- n 1))))
    (if (= i limit) made (loop (+ i 1) (cons (lambda () (even i)) made)))))
(show (call-all (parities 3)))

; An inner loop goes on with the outer one, or leaves both.
(define (first-pair total)
  (let ((found (let rows ((a 1))
                 (and (< a 9)
                      (let columns ((b a))
                        (cond ((> b 9) (rows (+ a 1)))
                              ((= (* a b) total) (cons a b))
                              (else (columns (+ b 1)))))))))
    (list total found)))
(show (map first-pair '(24 49 97)))

; A local procedure sees the old value while the new arguments are computed.
(show (let loop ((i 0) (seen '()))
        (define (current) i)
        (if (= i 3) seen (loop (+ i 1) (cons (current) seen)))))
