; A small program of the usual kind, to show what its Python looks like.
(import (scheme base) (scheme write))

(define-record-type <tree> (make-tree left key right) tree?
  (left tree-left) (key tree-key) (right tree-right))

; The tree with one more key in it.
(define (insert tree key)
  (cond ((not tree) (make-tree #f key #f))
        ((< key (tree-key tree))
         (make-tree (insert (tree-left tree) key) (tree-key tree) (tree-right tree)))
        ; An equal key goes to the right.
        (else (make-tree (tree-left tree) (tree-key tree) (insert (tree-right tree) key)))))

(define (list->tree xs)
  (let loop ((xs xs) (tree #f))
    (if (null? xs) tree (loop (cdr xs) (insert tree (car xs))))))

(define (tree->list tree)
  (if tree
      (append (tree->list (tree-left tree)) (cons (tree-key tree) (tree->list (tree-right tree))))
      '()))

;; Steps that n takes to reach 1.
(define (collatz n)
  (do ((n n (if (even? n) (quotient n 2) (+ (* 3 n) 1)))
       (steps 0 (+ steps 1)))
      ((= n 1) steps)))

(define (size-of n)
  (case n ((0) 'none) ((1 2 3) 'few) (else 'many)))

#| The main
   program. |#
(write (tree->list (list->tree '(5 2 8 1 9 3))))
(newline)
(do ((i 1 (+ i 1))) ((> i 5))
  (display (size-of (collatz i))) ; one word each
  (display " "))
(newline)
