-- Gives: counter.total = t1
function f(counter, amount) counter.total = counter.total + amount end
