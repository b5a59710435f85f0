; A long-lived heap for TinyScheme: grows a search tree by copying paths, then folds it.
(define (insert tree key)
  (if (null? tree)
      (cons key (cons '() '()))
      (if (< key (car tree))
          (cons (car tree) (cons (insert (car (cdr tree)) key) (cdr (cdr tree))))
          (cons (car tree) (cons (car (cdr tree)) (insert (cdr (cdr tree)) key))))))

(define (size tree)
  (if (null? tree) 0 (+ 1 (size (car (cdr tree))) (size (cdr (cdr tree))))))

; Every version of the tree is kept, so the collector has ever more to mark.
(define (grow versions seed left)
  (if (= left 0)
      versions
      (grow (cons (insert (car versions) seed) versions)
            (modulo (+ (* seed 75) 74) 65537)
            (- left 1))))

(write (size (car (grow '(()) 42 350))))
(newline)
