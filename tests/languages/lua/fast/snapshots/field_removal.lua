-- Gives: del node.next
function f(node) node.next = nil end
