-- Gives: iterator_triple(
function f(step, g) for item in step, nil do g(item) end end
