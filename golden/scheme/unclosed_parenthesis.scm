(define (area r)
  (* 3 (* r r)
(display (area 2))
