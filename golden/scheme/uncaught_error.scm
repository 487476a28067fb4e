; An error that nothing handles names its file and line.
(import (scheme base) (scheme write))
(define (second items)
  (car (cdr items)))
(display (second '(1 2)))
(newline)
(display (second '(1)))
