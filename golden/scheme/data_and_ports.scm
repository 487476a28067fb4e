; Reading and writing, quasiquotation, several values, promises and optional arguments.
(import (scheme base) (scheme write) (scheme read) (scheme lazy) (scheme case-lambda) (scheme char))
(define (show . xs) (write xs) (newline))

(show (read (open-input-string "(a #;b . (#(1 #u8(2)) \"x\\ty\" #\\space)) ignored")))
(let ((x 5) (xs '(1 2))) (show `(x ,x ,@xs . ,x) `#(,x ,@xs)))
(let-values (((q r) (floor/ -7 2)) ((first . rest) (values 1 2 3))) (show q r first rest))
(define-values (low high) (values 1.5 1e21))
(show low high (/ low 10000) (* low 1e6))

(define (integers n) (delay (cons n (integers (+ n 1)))))
(define (nth stream n)
  (delay-force (if (= n 0) stream (nth (cdr (force stream)) (- n 1)))))
(show (car (force (nth (integers 0) 20000))))

(define area (case-lambda ((r) (* 3 r r)) ((w h) (* w h)) ((a b . more) more)))
(show (area 2) (area 2 5) (area 1 2 3))

(let ((text (make-string 3 #\a)) (port (open-output-string)))
  (string-set! text 1 #\λ)
  (parameterize ((current-output-port port)) (display (string-upcase text)) (write 'done))
  (show (get-output-string port) (string->list text)))
