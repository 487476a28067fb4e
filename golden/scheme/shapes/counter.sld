(define-library (shapes counter)
  (export next! peek counted)
  (import (scheme base))
  (begin
    (define count 0)
    (define (peek) count)
    (define (next!) (set! count (+ count 1)) count)
    (define-syntax counted
      (syntax-rules () ((_ e) (let ((value e)) (next!) (list count value)))))))
