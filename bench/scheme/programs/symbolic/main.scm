; Differentiates a formula, held as nested lists, and measures the result.
(define (make-sum a b)
  (cond ((eqv? a 0) b) ((eqv? b 0) a) (else (list '+ a b))))

(define (make-product a b)
  (cond ((or (eqv? a 0) (eqv? b 0)) 0)
        ((eqv? a 1) b)
        ((eqv? b 1) a)
        (else (list '* a b))))

(define (derive e)
  (cond ((not (pair? e)) (if (eq? e 'x) 1 0))
        ((eq? (car e) '+) (make-sum (derive (cadr e)) (derive (caddr e))))
        (else (make-sum (make-product (cadr e) (derive (caddr e)))
                        (make-product (derive (cadr e)) (caddr e))))))

(define (size e)
  (if (pair? e) (+ 1 (size (cadr e)) (size (caddr e))) 1))

(define formula '(* (+ (* 3 (* x x)) (* a x)) (* (+ x b) (+ (* x x) 5))))

(define (run turns total)
  (if (= turns 0)
      total
      (run (- turns 1) (+ total (size (derive (derive (derive formula))))))))

(display (run 8000 0))
(newline)
