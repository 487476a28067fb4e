; Continuations that are resumed inside loops, dynamic-wind, guard and parameterize.
(import (scheme base) (scheme write))
(define (show x) (write x) (newline))

(define (generator walk items)
  (define return #f)
  (define (start ignored)
    (walk (lambda (item) (call/cc (lambda (k) (set! start k) (return item)))) items)
    (return 'done))
  (lambda () (call/cc (lambda (k) (set! return k) (start #f)))))

(define (drain next)
  (let loop ((item (next)) (seen '()))
    (if (eq? item 'done) (reverse seen) (loop (next) (cons item seen)))))

(show (drain (generator for-each '(1 2 3))))
(show (drain (generator vector-for-each #(a b))))
(show (drain (generator string-for-each "xy")))

(define depth (make-parameter 0))
(define trail '())
(define (note x) (set! trail (cons x trail)))
(define (guarded yield items)
  (parameterize ((depth 1))
    (dynamic-wind (lambda () (note 'in))
                  (lambda ()
                    (guard (e ((symbol? e) (yield e)))
                      (yield (depth))
                      (raise 'late)))
                  (lambda () (note 'out)))))
(show (drain (generator guarded '())))
(show (list (depth) (reverse trail)))

; The receiver is called in tail position.
(define (spin n) (if (= n 0) 'spun (call/cc (lambda (k) (spin (- n 1))))))
(show (spin 5000))
