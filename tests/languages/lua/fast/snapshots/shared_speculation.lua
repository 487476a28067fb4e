-- Gives: self.position.x < limit
function f(self, limit) return self.position.x < limit end
