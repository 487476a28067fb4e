; One long loop, written as a call to itself.
(define (sum-of-residues i limit total)
  (if (= i limit)
      total
      (sum-of-residues (+ i 1) limit (+ total (modulo (* i i) 7)))))

(display (sum-of-residues 0 8000000 0))
(newline)
