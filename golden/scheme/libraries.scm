; A library keeps its own names, even when its macros are used elsewhere.
(import (scheme base) (prefix (scheme write) io:) (rename (shapes counter) (next! tick!))
        (only (srfi 1) fold iota filter partition delete-duplicates) (srfi 69))
(define (show x) (io:write x) (newline))

(define count 'mine)
(tick!)
(show (counted count))
(show (peek))
(show (cond-expand ((and r7rs (library (scheme base)) (not no-such-feature)) 'yes) (else 'no)))
(show (fold + 0 (filter odd? (iota 10))))
(show (call-with-values (lambda () (partition symbol? '(a 1 b 2))) list))
(show (delete-duplicates '(a b a (c) b (c))))

(define table (make-hash-table))
(for-each (lambda (key) (hash-table-update!/default table key (lambda (n) (+ n 1)) 0))
          (list 1 1.0 #t "a" (string #\a) '(1 2) (list 1 2) 1))
(show (map (lambda (key) (hash-table-ref/default table key 0)) '(1 1.0 #t "a" (1 2) #\a)))
