; Closures that keep their state with set!, called through variables.
(define (make-counter)
  (let ((count 0))
    (lambda ()
      (set! count (+ count 1))
      count)))

(define (make-account balance)
  (lambda (amount)
    (set! balance (+ balance amount))
    balance))

(define (run turns)
  (let ((counter (make-counter)) (account (make-account 100)))
    (let loop ((turn 0) (latest 0))
      (if (= turn turns)
          latest
          (loop (+ turn 1) (account (counter)))))))

(display (run 4000000))
(newline)
