; Builds lines of text, then scans them and cuts them up.
(define (count-char wanted text)
  (let scan ((i 0) (found 0))
    (cond ((= i (string-length text)) found)
          ((char=? (string-ref text i) wanted) (scan (+ i 1) (+ found 1)))
          (else (scan (+ i 1) found)))))

(define (line n)
  (string-append "entry " (number->string n) " of the long list has the value "
                 (number->string (* n n))))

(define (rotated text)
  (string-append (substring text 6 (string-length text)) (substring text 0 6)))

(define (run n total)
  (if (= n 0)
      total
      (let ((text (line n)))
        (run (- n 1)
             (+ total (count-char #\1 text) (if (string<? (rotated text) "5") 1 0))))))

(display (run 250000 0))
(newline)
