;; Each turn has a record type of its own, which its closures keep.
(import (scheme base) (scheme write))

(define (makers count)
  (let loop ((turn 0) (made '()))
    (define (early) (wrap turn))
    (define-record-type parcel (wrap content) parcel? (content content))
    (if (= turn count)
        made
        (loop (+ turn 1)
              (cons (cons early (lambda (x) (and (parcel? x) (content x)))) made)))))

(define pairs (makers 2))
(write (map (lambda (pair) ((cdr pair) ((caar pairs)))) pairs))
(newline)
