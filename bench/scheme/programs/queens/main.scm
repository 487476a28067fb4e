; Counts the ways to place queens, keeping those placed so far in a list.
(define (safe? row distance placed)
  (or (null? placed)
      (and (not (= (car placed) row))
           (not (= (car placed) (+ row distance)))
           (not (= (car placed) (- row distance)))
           (safe? row (+ distance 1) (cdr placed)))))

(define (try-rows row size remaining placed total)
  (if (= row size)
      total
      (try-rows (+ row 1) size remaining placed
                (if (safe? row 1 placed)
                    (+ total (solutions size (- remaining 1) (cons row placed)))
                    total))))

(define (solutions size remaining placed)
  (if (= remaining 0) 1 (try-rows 0 size remaining placed 0)))

(display (solutions 11 11 '()))
(newline)
