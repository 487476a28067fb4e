-- Gives: .size_ or
function f(t) return #t end
