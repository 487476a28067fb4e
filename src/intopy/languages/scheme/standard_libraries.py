"""What each built-in library exports."""

from itertools import product
from typing import Final


def _compositions(*lengths: int) -> str:
    paths = (path for length in lengths for path in product("ad", repeat=length))
    return "".join(f" c{''.join(path)}r " for path in paths)


def _comparisons(*stems: str) -> str:
    signs = ("=", "<", ">", "<=", ">=")
    return "".join(f" {stem}{sign}? " for stem in stems for sign in signs)


_R5RS_SYNTAX: Final = """
    ... => _ and begin case cond define define-syntax do else if lambda let let*
    let-syntax letrec letrec-syntax or quasiquote quote set! syntax-rules unquote
    unquote-splicing
"""
_SINCE_R5RS: Final = """
    * + - / < <= = > >= abs append apply assoc assq assv boolean?
    call-with-current-continuation call-with-values ceiling char->integer char-ready?
    char? close-input-port close-output-port complex? cons current-input-port
    current-output-port denominator dynamic-wind eof-object? eq? equal? eqv? even?
    exact? expt floor for-each gcd inexact? input-port? integer->char integer? lcm
    length list list->string list->vector list-ref list-tail list? make-string
    make-vector map max member memq memv min modulo negative? newline not null?
    number->string number? numerator odd? output-port? pair? peek-char positive?
    procedure? quotient rational? rationalize read-char real? remainder reverse round
    set-car! set-cdr! string string->list string->number string->symbol string-append
    string-copy string-fill! string-length string-ref string-set! string? substring
    symbol->string symbol? truncate values vector vector->list vector-fill!
    vector-length vector-ref vector-set! vector? write-char zero?
"""
_NEW_IN_R7RS: Final = """
    binary-port? boolean=? bytevector bytevector-append bytevector-copy
    bytevector-copy! bytevector-length bytevector-u8-ref bytevector-u8-set! bytevector?
    call-with-port call/cc close-port cond-expand current-error-port define-record-type
    define-values eof-object error error-object-irritants error-object-message
    error-object? exact exact-integer-sqrt exact-integer? features file-error?
    floor-quotient floor-remainder floor/ flush-output-port get-output-bytevector
    get-output-string guard include include-ci inexact input-port-open? let*-values
    let-values letrec* list-copy list-set! make-bytevector make-list make-parameter
    open-input-bytevector open-input-string open-output-bytevector open-output-string
    output-port-open? parameterize peek-u8 port? raise raise-continuable
    read-bytevector read-bytevector! read-error? read-line read-string read-u8 square
    string->utf8 string->vector string-copy! string-for-each string-map symbol=?
    syntax-error textual-port? truncate-quotient truncate-remainder truncate/ u8-ready?
    unless utf8->string vector->string vector-append vector-copy vector-copy!
    vector-for-each vector-map when with-exception-handler write-bytevector
    write-string write-u8
"""
_CORE: Final = (
    _R5RS_SYNTAX + _SINCE_R5RS + _compositions(1, 2) + _comparisons("char", "string")
)
_CASES: Final = _comparisons("char-ci", "string-ci") + """
    char-alphabetic? char-downcase char-lower-case? char-numeric? char-upcase
    char-upper-case? char-whitespace?
"""
_COMPLEX: Final = " angle imag-part magnitude make-polar make-rectangular real-part "
_INEXACT: Final = " acos asin atan cos exp log sin sqrt tan "
_FILES: Final = """
    call-with-input-file call-with-output-file open-input-file open-output-file
    with-input-from-file with-output-to-file
"""
_R5RS_OTHERS: Final = """
    delay display eval exact->inexact force inexact->exact interaction-environment load
    null-environment read scheme-report-environment write
"""
_SRFI_1: Final = """
    alist-cons alist-copy alist-delete alist-delete! any append append! append-map
    append-map! append-reverse append-reverse! assoc assq assv break break! car+cdr
    circular-list circular-list? concatenate concatenate! cons cons* count delete
    delete! delete-duplicates delete-duplicates! dotted-list? drop drop-right
    drop-right! drop-while eighth every fifth filter filter! filter-map find find-tail
    first fold fold-right for-each fourth iota last last-pair length length+ list
    list-copy list-index list-ref list-tabulate list= lset-adjoin
    lset-diff+intersection lset-diff+intersection! lset-difference lset-difference!
    lset-intersection lset-intersection! lset-union lset-union! lset-xor lset-xor!
    lset<= lset= make-list map map! map-in-order member memq memv ninth not-pair?
    null-list? null? pair-fold pair-fold-right pair-for-each pair? partition partition!
    proper-list? reduce reduce-right remove remove! reverse reverse! second set-car!
    set-cdr! seventh sixth span span! split-at split-at! take take! take-right
    take-while take-while! tenth third unfold unfold-right unzip1 unzip2 unzip3 unzip4
    unzip5 xcons zip
"""
_SRFI_69: Final = """
    alist->hash-table hash hash-by-identity hash-table->alist hash-table-copy
    hash-table-delete! hash-table-equivalence-function hash-table-exists?
    hash-table-fold hash-table-hash-function hash-table-keys hash-table-merge!
    hash-table-ref hash-table-ref/default hash-table-set! hash-table-size
    hash-table-update! hash-table-update!/default hash-table-values hash-table-walk
    hash-table? make-hash-table string-ci-hash string-hash
"""

# Each library's name is its words with a space between.
LIBRARIES: Final = {
    "scheme base": _CORE + _NEW_IN_R7RS,
    "scheme case-lambda": "case-lambda",
    "scheme char": _CASES
    + "char-foldcase digit-value string-downcase string-foldcase string-upcase",
    "scheme complex": _COMPLEX,
    "scheme cxr": _compositions(3, 4),
    "scheme eval": "environment eval",
    "scheme file": _FILES
    + "delete-file file-exists? open-binary-input-file open-binary-output-file",
    "scheme inexact": _INEXACT + "finite? infinite? nan?",
    "scheme lazy": "delay delay-force force make-promise promise?",
    "scheme load": "load",
    "scheme null": _R5RS_SYNTAX + "delay",
    "scheme process-context": "command-line emergency-exit exit"
    " get-environment-variable get-environment-variables",
    "scheme read": "read",
    "scheme repl": "interaction-environment",
    "scheme time": "current-jiffy current-second jiffies-per-second",
    "scheme write": "display write write-shared write-simple",
    "scheme r5rs": "".join(
        [_CORE, _CASES, _COMPLEX, _INEXACT, _FILES, _R5RS_OTHERS, _compositions(3, 4)]
    ),
    "srfi 1": _SRFI_1 + _compositions(1, 2, 3, 4),
    "srfi 69": _SRFI_69,
}
