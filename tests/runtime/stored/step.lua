function step(t) return t.x + 1 end
print("ran")
